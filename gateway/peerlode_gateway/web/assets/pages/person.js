// A person: who they are, what they work on, and with whom.

import { coauthorGraph, MOST_DRAWN } from "../charts/coauthors.js";
import { timeline } from "../charts/timeline.js";
import { at, withQuery } from "../lib/addresses.js";
import { get } from "../lib/api.js";
import { external, h, joined } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { note, setTitle } from "../lib/router.js";
import { can } from "../lib/session.js";
import { exporter } from "../parts/actions.js";
import { fold } from "../parts/forms.js";
import { columns, figures, page, panel } from "../parts/frames.js";
import { paged } from "../parts/lists.js";
import { avatar, peopleList, personRow, place } from "../parts/people.js";
import { later, nothing, notice } from "../parts/states.js";
import { searchChips, shares, topicLink } from "../parts/subjects.js";
import { correctionButtons } from "../person/correcting.js";
import { papersPanel } from "../person/papers.js";
import { profilePanel } from "../person/profile.js";

async function statistics(path) {
  const { papers, coauthors, citations, h_index, notice: lacksCitations } = await get(`${path}/statistics`);
  return figures([
    ["Papers", number(papers)],
    ["Co-authors", number(coauthors)],
    !lacksCitations && ["Citations here", number(citations)],
    !lacksCitations && ["h-index here", number(h_index)],
  ]);
}

async function coauthors(path) {
  const found = await get(`${path}/coauthors`, { limit: MOST_DRAWN });
  if (!found.items.length) return nothing("No co-authors.");
  const item = ({ person, shared_papers }) => h("li", personRow(person, `${count(shared_papers, "paper")} together`));
  const list = fold("As a list");
  list.addEventListener(
    "toggle",
    () => list.append(paged(`${path}/coauthors`, { limit: 30 }, { list: "ul.rows.spread", item })),
    { once: true },
  );
  return [coauthorGraph(found), list];
}

async function concepts(path) {
  const { items } = await get(`${path}/concepts`, { limit: 14 });
  return items.length ? searchChips(items.map(({ name }) => name)) : nothing("None was found in the titles.");
}

async function similar(path) {
  const { items } = await get(`${path}/similar`, { limit: 5 });
  return items.length ? peopleList(items.map(({ person }) => person)) : nothing("Nobody's papers are near enough.");
}

function head(profile, path) {
  const { id, name, position, affiliation, orcid, homepage, homepages } = profile;
  const sites = [...new Set([homepage, ...homepages].filter(Boolean))];
  const links = [
    ...sites.map((site) => external(site, site.replace(/^https?:\/\/(www\.)?|\/$/g, ""))),
    orcid && external(`https://orcid.org/${orcid}`, `ORCID ${orcid}`),
  ];
  return h(
    "header.profile",
    avatar(profile),
    h("div.who", h("h1", name), h("p.lead", joined([position, place(affiliation)], ", ")), h("p.links", links)),
    later(() => statistics(path), 1),
    h(
      "div.actions",
      h("a.button.small", { href: withQuery("/connections", { from: id }) }, "Trace a connection"),
      can("write") && correctionButtons(profile),
    ),
  );
}

export default async function personPage({ id, signal }) {
  const profile = await get(at`/people/${id}`, {}, { signal });
  const path = at`/people/${profile.id}`;
  let asked;
  const topics = () => (asked ??= get(`${path}/topics`).finally(() => (asked = null))); // two panels share the answer
  const interests = async () => {
    const found = (await topics()).topics;
    return found.length ? shares(found.slice(0, 6), (topic) => topicLink(topic)) : nothing("None yet.");
  };
  const wasMerged = id !== profile.id && /^pl-p\d+$/.test(id);
  note(path);
  setTitle(profile.name);
  return page(
    wasMerged && notice(`The profile ${id} has been merged into this one.`),
    head(profile, path),
    columns(
      [
        panel(
          "Interests over time",
          later(async () => timeline((await topics()).years), 4),
          { note: "How much of each year's papers is on each topic" },
        ),
        panel(
          "Co-authors",
          later(() => coauthors(path), 5),
          {
            note: "The closest, and who among them write together",
            actions: exporter("GraphML", "/exports/coauthors", { person: profile.id, format: "graphml" }),
          },
        ),
        papersPanel(profile),
      ],
      [
        h("div.leads", profilePanel(profile)),
        panel("Topics", later(interests, 2)),
        panel(
          "Concepts",
          later(() => concepts(path), 1),
        ),
        panel(
          "Similar work",
          later(() => similar(path), 2),
        ),
      ],
    ),
  );
}
