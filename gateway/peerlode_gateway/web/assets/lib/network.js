// What several pages need to know of the whole network. It is asked for once, and again after a change.

import { collect, get } from "./api.js";

const FRESH_MS = 30_000;
const MOST_VENUES = 20_000;
const known = new Map();

addEventListener("changed", () => known.clear());

function remembered(name, load) {
  if (!(known.get(name)?.until > Date.now())) {
    const answer = load();
    answer.catch(() => known.delete(name));
    known.set(name, { answer, until: Date.now() + FRESH_MS });
  }
  return known.get(name).answer;
}

export const status = () => remembered("status", () => get("/status"));

export const topics = () => remembered("topics", async () => (await collect("/topics")).items);

/** The largest first. */
export const venues = () =>
  remembered("venues", async () =>
    (await collect("/venues", MOST_VENUES)).items.sort((a, b) => b.paper_count - a.paper_count),
  );
