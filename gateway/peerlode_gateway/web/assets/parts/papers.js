// A paper, wherever one is named.

import { at } from "../lib/addresses.js";
import { h, joined } from "../lib/dom.js";
import { folded } from "../lib/format.js";

const STEM = 6;
const WORD = /([\p{L}\p{N}]+)/u;
const SMALL_WORDS = new Set("a an and are as at by for from in is of on or the to we with".split(" "));

const stem = (word) =>
  folded(word)
    .replace(/(?<=...)s$/, "")
    .slice(0, STEM);

/** A function that marks, in any text, the words that are like these. */
export function marker(words) {
  const stems = new Set(
    words
      .split(WORD)
      .filter((word) => WORD.test(word) && !SMALL_WORDS.has(folded(word)))
      .map(stem),
  );
  return (text) => text.split(WORD).map((part, place) => (place % 2 && stems.has(stem(part)) ? h("mark", part) : part));
}

export const paperLink = ({ id, title }, mark = String) => h("a", { href: at`/papers/${id}` }, mark(title));

export const venueLink = ({ id, name }) => h("a", { href: at`/venues/${id}` }, name);

export const paperFacts = ({ venue, year }) => joined([venue, year], " ");

export const paperLine = (paper, mark) => [paperLink(paper, mark), " ", h("span.source", paperFacts(paper))];

export const paperList = (papers, mark) =>
  papers.length > 0 &&
  h(
    "ul.evidence",
    papers.map((paper) => h("li", paperLine(paper, mark))),
  );

export const authorsOf = (paper) => paper.authors.map(({ person_id, name }) => ({ id: person_id, name }));
