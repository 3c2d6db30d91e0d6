// Inputs that complete a subject, a person or a venue.

import { at, searchAddress } from "../lib/addresses.js";
import { ApiError, get } from "../lib/api.js";
import { h, svg } from "../lib/dom.js";
import { count, folded } from "../lib/format.js";
import { venues } from "../lib/network.js";
import { go } from "../lib/router.js";
import { combobox } from "./combobox.js";
import { avatar, personFacts } from "./people.js";

const LONGEST_COMPLETED = 100;
const VENUES_OFFERED = 8;

const lens = () =>
  svg(
    "svg.lens",
    { viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("circle", { cx: 8.5, cy: 8.5, r: 5.5 }),
    svg("path", { d: "m13 13 4.5 4.5" }),
  );

const option = (icon, text, detail) => [icon, h("span", h("span.name", text), detail && h("span.small", detail))];

async function completions(q, limit, signal) {
  const { items } =
    q.length > LONGEST_COMPLETED ? { items: [] } : await get("/search/completions", { q, limit }, { signal });
  return items.map(({ text, person }) => ({
    person,
    text: person?.name ?? text,
    content: person ? option(avatar(person), person.name, personFacts(person)) : option(lens(), text),
  }));
}

/** `kept` are the fields of the address that a new query keeps. */
export function searchBox(q = "", kept = {}, autofocus = false) {
  const search = (text) => text.trim() && go(searchAddress(text.trim(), kept), { isQuiet: Boolean(q) });
  const box = combobox(
    {
      name: "q",
      value: q,
      autofocus,
      enterkeyhint: "search",
      "aria-label": "Search",
      placeholder: "A subject or a name",
    },
    (text, signal) => completions(text, 4, signal),
    ({ person, text }) => (person ? go(at`/people/${person.id}`) : search(text)),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    search(event.target.elements.q.value);
  };
  return h("form.searchbox", { role: "search", onsubmit }, lens(), box, h("button.button.primary", "Search"));
}

/** Its `person()` gives the id of who was picked, or of the one holder of a typed name, or else a typed id. */
export function personPicker(name, chosen, onPick = () => {}) {
  const box = combobox(
    { name, value: chosen?.name, required: true, placeholder: "Start typing a name" },
    async (text, signal) => (await completions(text, 8, signal)).filter(({ person }) => person),
    ({ person }) => onPick((chosen = person)),
  );
  box.addEventListener("input", () => onPick((chosen = null)));
  box.person = async () => {
    if (chosen) return chosen.id;
    const typed = box.querySelector("input").value.trim();
    const { items } = await get("/people", { name: typed, limit: 20 });
    const holders = items.filter((person) => folded(person.name) === folded(typed));
    if (holders.length > 1)
      throw new ApiError(400, `Several people are called ${typed}. Pick one from the suggestions.`);
    if (!holders.length && (items.length || typed.includes(" ")))
      throw new ApiError(400, `Nobody has just the name ${typed}. Pick from the suggestions.`);
    return holders[0]?.id ?? typed;
  };
  return box;
}

export const venuePicker = (name, value) =>
  combobox({ name, value, placeholder: "Any" }, async (text) =>
    (await venues())
      .filter((venue) => folded(venue.name).includes(folded(text)))
      .slice(0, VENUES_OFFERED)
      .map((venue) => ({ text: venue.name, content: option(null, venue.name, count(venue.paper_count, "paper")) })),
  );
