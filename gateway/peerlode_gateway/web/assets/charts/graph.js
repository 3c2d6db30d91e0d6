// Draws people and the links between them, at places that a layout has chosen.

import { at } from "../lib/addresses.js";
import { fill, h, svg } from "../lib/dom.js";
import { initials, shortened } from "../lib/format.js";
import { tintOf } from "../parts/people.js";

const LONGEST_LINE = 15;
export const LINE_HEIGHT = 14;
export const LETTER_WIDTH = 6.8;
export const NARROW = 560;

/** A name on up to two lines, parted before its last word. */
export function nameLines(name) {
  const words = name.split(" ");
  return [words.slice(0, -1).join(" "), words.at(-1)].filter(Boolean).map((line) => shortened(line, LONGEST_LINE));
}

/** A place that `draw(width)` fills, again whenever its width changes. */
export function fitted(draw) {
  const place = h("div.graph");
  let drawn = 0;
  place.redraw = () => drawn && fill(place, draw(drawn));
  new ResizeObserver(() => {
    if (!place.clientWidth || place.clientWidth === drawn) return;
    drawn = place.clientWidth;
    requestAnimationFrame(place.redraw);
  }).observe(place);
  return place;
}

/** Nodes have `person`, `x`, `y`, `radius` and perhaps `kind` and `note`; edges have `from`, `to`, `width`, `kind`, `note`. */
export function drawGraph({ label, width, height, nodes, edges }) {
  const lines = edges.map(({ from, to, width, kind, note, bend = 0 }) => {
    const [x, y] = [(from.x + to.x) / 2 - (to.y - from.y) * bend, (from.y + to.y) / 2 + (to.x - from.x) * bend];
    return svg(
      "path.edge",
      { class: kind, d: `M${from.x},${from.y} Q${x},${y} ${to.x},${to.y}`, "stroke-width": width },
      svg("title", note),
    );
  });

  function highlight(node) {
    const touching = edges.map(({ from, to }) => from === node || to === node);
    const near = new Set(edges.filter((_, place) => touching[place]).flatMap(({ from, to }) => [from, to]));
    lines.forEach((line, place) => line.classList.toggle("faded", Boolean(node) && !touching[place]));
    marks.forEach((mark, place) => mark.classList.toggle("faded", Boolean(node) && !near.has(nodes[place])));
  }

  const marks = nodes.map((node) => {
    const { person, x, y, radius, kind, note } = node;
    const [on, off] = [() => highlight(node), () => highlight(null)];
    const description = [person.name, note].filter(Boolean).join(", ");
    const link = { href: person.id && at`/people/${person.id}` };
    return svg(
      `a.node.${tintOf(person.id)}`,
      { ...link, class: kind, onpointerenter: on, onpointerleave: off, onfocus: on, onblur: off },
      svg("title", description),
      svg("circle", { cx: x, cy: y, r: radius }),
      svg(
        "text.initials",
        { x, y, dy: "0.35em", "font-size": radius * 0.8, "aria-hidden": "true" },
        initials(person.name),
      ),
      nameLines(person.name).map((line, place) =>
        svg("text.caption", { x, y: y + radius + LINE_HEIGHT * (place + 1) }, line),
      ),
    );
  });
  return svg("svg", { role: "group", "aria-label": label, viewBox: `0 0 ${width} ${height}` }, lines, marks);
}
