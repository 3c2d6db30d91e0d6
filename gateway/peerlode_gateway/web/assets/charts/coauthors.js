// A person among their closest co-authors.

import { count } from "../lib/format.js";
import { place } from "./forces.js";
import { drawGraph, fitted, LETTER_WIDTH, LINE_HEIGHT, nameLines, NARROW } from "./graph.js";

export const MOST_DRAWN = 22;
const MOST_DRAWN_NARROW = 11;

function node(person, radius, more) {
  const lines = nameLines(person.name);
  const side = Math.max(radius, ...lines.map((line) => (line.length * LETTER_WIDTH) / 2)) + 2;
  return { person, radius, box: { side, above: radius, below: radius + lines.length * LINE_HEIGHT + 5 }, ...more };
}

export const coauthorGraph = ({ person, items, links }) =>
  fitted((width) => {
    const shown = items.slice(0, width < NARROW ? MOST_DRAWN_NARROW : MOST_DRAWN);
    const weight = (shared) => Math.sqrt(shared / shown[0].shared_papers);
    const centre = node(person, 26, { kind: "main" });
    const others = shown.map(({ person, shared_papers }) =>
      node(person, 11 + 9 * weight(shared_papers), {
        shared_papers,
        note: count(shared_papers, "paper") + " together",
      }),
    );
    const byId = new Map(others.map((other) => [other.person.id, other]));
    const edge = (from, to, shared, kind, strength) => ({
      ...{ from, to, kind, strength },
      width: 0.8 + 2.7 * Math.min(1, weight(shared)) ** 2,
      note: `${from.person.name} and ${to.person.name}: ${count(shared, "paper")}`,
    });
    const edges = [
      ...links
        .filter(({ person_id, other_id }) => byId.has(person_id) && byId.has(other_id))
        .map((link) => edge(byId.get(link.person_id), byId.get(link.other_id), link.shared_papers, null, 0.5)),
      ...others.map((other) => edge(centre, other, other.shared_papers, "own", 1)),
    ];
    const nodes = [centre, ...others];
    const height = Math.min(540, 190 + shown.length * (width < NARROW ? 26 : 17));
    place(nodes, edges, width, height);
    return drawGraph({ label: `The co-authors of ${person.name}`, width, height, nodes, edges });
  });
