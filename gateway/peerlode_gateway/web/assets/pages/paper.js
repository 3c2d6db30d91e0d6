// One paper, and the way from it to its authors, venue and topics.

import { at, searchAddress } from "../lib/addresses.js";
import { ask, get } from "../lib/api.js";
import { external, h, joined } from "../lib/dom.js";
import { columns, facts, page, pageHead, panel } from "../parts/frames.js";
import { venueLink } from "../parts/papers.js";
import { personRow } from "../parts/people.js";
import { later, nothing } from "../parts/states.js";
import { searchChips, shares, topicLink } from "../parts/subjects.js";

async function topics({ title, abstract }) {
  const found = (await ask("/topics/infer", { text: `${title}. ${abstract ?? ""}` })).topics;
  return found.length ? shares(found.slice(0, 5), (topic) => topicLink(topic)) : nothing("None.");
}

async function concepts({ id }) {
  const { items } = await get(at`/papers/${id}/concepts`, { limit: 12 });
  return items.length ? searchChips(items.map(({ name }) => name)) : nothing("None.");
}

export default async function paperPage({ id, signal }) {
  const paper = await get(at`/papers/${id}`, {}, { signal });
  const venue = paper.venue_id ? venueLink({ id: paper.venue_id, name: paper.venue }) : paper.venue;
  const authors = paper.authors.map(({ person_id, name, affiliation }) =>
    h("li", personRow({ id: person_id, name }, affiliation)),
  );
  const ids = [paper.id, ...paper.source_ids.map(({ value }) => value)];
  const doi =
    paper.doi && external(`https://doi.org/${paper.doi.split("/").map(encodeURIComponent).join("/")}`, paper.doi);
  const actions = [
    h("a.button.small", { href: searchAddress(paper.title, { kind: "papers" }) }, "Papers like this"),
    h("a.button.small", { href: searchAddress(paper.title) }, "Experts on this"),
  ];
  return page(
    pageHead(paper.title, joined([venue, paper.year], ", "), { above: "Paper", actions }),
    columns(
      [
        panel("Abstract", paper.abstract ? h("p.prose", paper.abstract) : nothing("The record has none.")),
        panel("Authors", authors.length ? h("ul.rows.spread", authors) : nothing("The record names none.")),
      ],
      [
        panel(
          "Topics",
          later(() => topics(paper), 2),
        ),
        panel(
          "Concepts",
          later(() => concepts(paper), 1),
        ),
        panel(
          "Record",
          facts([
            ["DOI", doi],
            [
              "Identifiers",
              joined(
                ids.map((one) => h("code", one)),
                " ",
              ),
            ],
          ]),
        ),
      ],
    ),
  );
}
