// An axis of years. Positions are percentages, so that a chart fits any width and its text keeps its size.

import { svg } from "../lib/dom.js";

const LONGEST_SPAN = 70; // one mistyped year must not squash the others
const MOST_TICKS = 7;

export function yearAxis(years) {
  const last = Math.max(...years);
  const first = Math.min(...years.filter((year) => year > last - LONGEST_SPAN));
  const slots = last - first + 1;
  const x = (year) => (100 * (year - first + 0.5)) / slots;
  const step = [1, 2, 5, 10].find((size) => slots / size <= MOST_TICKS) ?? 20;
  const ticks = Array.from({ length: slots }, (_, place) => first + place).filter((year) => year % step === 0);
  const labels = () =>
    svg(
      "svg.axis",
      { "aria-hidden": "true" },
      ticks.map((year) => svg("text", { x: `${x(year)}%`, y: 15, "text-anchor": "middle" }, year)),
    );
  return { first, last, x, ticks, labels, slot: 100 / slots, has: ({ year }) => year >= first };
}
