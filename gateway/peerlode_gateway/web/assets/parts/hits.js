// The answers to a search, each with its evidence.

import { h, joined } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { marker, paperFacts, paperLink, paperList, venueLink } from "./papers.js";
import { avatar, byline, personFacts, personLink } from "./people.js";
import { searchChips, topicChips } from "./subjects.js";

const TOPICS_SHOWN = 3;

const evidence = (hit, mark) => [
  hit.papers.length > 0 && h("p.label", hit.named ? "Papers" : count(hit.matching_papers, "matching paper")),
  paperList(
    hit.papers.map(({ paper }) => paper),
    mark,
  ),
  topicChips(hit.topics.slice(0, TOPICS_SHOWN)),
];

export const expertHit = (hit, mark) =>
  h(
    "li.card.hit",
    avatar(hit.person),
    h("header", h("h2", personLink(hit.person)), h("p.small", personFacts(hit.person))),
    h("div.grounds", evidence(hit, mark), searchChips(hit.concepts.map(({ name }) => name))),
  );

export function paperHit(hit, markQuery) {
  const mark = hit.words.length ? marker(hit.words.join(" ")) : markQuery;
  const facts = joined([paperFacts(hit.paper), hit.citations > 0 && count(hit.citations, "citation")], " · ");
  return h(
    "li.card",
    h("header", h("h2", paperLink(hit.paper, mark)), byline(hit.authors, hit.author_count), h("p.small", facts)),
    hit.passage && h("blockquote", mark(hit.passage)),
    topicChips(hit.topics.slice(0, TOPICS_SHOWN)),
  );
}

export const venueHit = (hit, mark) =>
  h(
    "li.card",
    h("header", h("h2", venueLink(hit.venue)), h("p.small", count(hit.venue.paper_count, "paper"))),
    evidence(hit, mark),
  );
