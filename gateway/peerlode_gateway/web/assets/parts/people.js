// A person, wherever one is named.

import { at } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { count, initials } from "../lib/format.js";

const TINTS = 6;

export const tintOf = (id) => `tint-${[...(id ?? "")].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TINTS}`;

export const avatar = ({ id, name }) =>
  h("span.avatar", { class: tintOf(id), "aria-hidden": "true" }, initials(name ?? ""));

/** Someone outside a roster, or outside the network, has a name and no id. */
export const personLink = ({ id, name }) => (id ? h("a", { href: at`/people/${id}` }, name) : h("span", name));

/** Records often name an institution twice. */
export const place = (affiliation) => affiliation && [...new Set(affiliation.split(", "))].join(", ");

export const personFacts = ({ affiliation, paper_count }) =>
  joined([place(affiliation), paper_count > 0 && h("span.whole", count(paper_count, "paper"))], " · ");

export const personRow = (person, detail = personFacts(person)) =>
  h("div.person", avatar(person), h("div", h("span.name", personLink(person)), h("span.small", detail)));

export const peopleList = (people) =>
  h(
    "ul.rows",
    people.map((person) => h("li", personRow(person))),
  );

export const byline = (people, total = people.length) =>
  people.length > 0 &&
  h("p.byline", joined(people.map(personLink), ", "), total > people.length && ` and ${total - people.length} more`);
