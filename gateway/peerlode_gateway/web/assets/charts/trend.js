// A share over the years, as a line: small for a list, or large with its axes.

import { h, svg } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { fold } from "../parts/forms.js";
import { table } from "../parts/lists.js";
import { nothing } from "../parts/states.js";
import { yearAxis } from "./years.js";

const RECENT_YEARS = 3;
const SPARK_YEARS = 25;

/** Each year counts for half, and its neighbours for the rest: many conferences meet every other year. */
const smoothed = (points) =>
  points.map(({ year, share }, place) => ({
    year,
    share: share / 2 + ((points[place - 1]?.share ?? share) + (points[place + 1]?.share ?? share)) / 4,
  }));

function curve(points, x, most) {
  const line = points.map((point) => `${x(point.year)},${100 - (100 * point.share) / most}`).join(" ");
  return svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
    svg("polygon.area", { points: `${x(points[0].year)},100 ${line} ${x(points.at(-1).year)},100` }),
    svg("polyline.curve", { points: line }),
  );
}

/** The last few years' mean share against that of twice as many before them, scaled so that small topics can lead. */
export function growth(points) {
  const recent = Math.min(RECENT_YEARS, Math.floor(points.length / 2));
  const mean = (some) => some.reduce((sum, { share }) => sum + share, 0) / some.length;
  const [before, lately] = [points.slice(-3 * recent, -recent), points.slice(-recent)].map(mean);
  return (lately - before) / Math.sqrt(lately + before) || 0;
}

export function sparkline(allPoints) {
  const points = smoothed(allPoints).filter(({ year }) => year > allPoints.at(-1).year - SPARK_YEARS);
  if (points.length < 2) return null;
  const [first, last] = [points[0].year, points.at(-1).year];
  const peak = points.reduce((best, point) => (point.share > best.share ? point : best));
  const label = `From ${first} to ${last}, highest in ${peak.year}`;
  return h(
    "div.spark",
    svg(
      "svg",
      { role: "img", "aria-label": label },
      curve(points, (year) => (100 * (year - first)) / (last - first), peak.share || 1),
    ),
    h("p.small", { "aria-hidden": "true" }, h("span", first), h("span", last)),
  );
}

export function trend(allPoints) {
  if (allPoints.length < 2) return nothing("A trend needs papers of two different years.");
  const axis = yearAxis(allPoints.map(({ year }) => year));
  const points = allPoints.filter(axis.has);
  const peak = Math.max(...points.map(({ share }) => share), 0.001);
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find((size) => peak / size <= 4);
  const levels = Array.from({ length: Math.ceil(peak / step) + 1 }, (_, place) => place * step);
  const y = (share) => `${100 - (100 * share) / levels.at(-1)}%`;
  const plot = svg(
    "svg.plot",
    { role: "img", "aria-label": `Its share from ${axis.first} to ${axis.last}. The table below has the numbers.` },
    levels.map((level) => [
      svg("line.rule", { x2: "100%", y1: y(level), y2: y(level) }),
      svg("text", { x: -8, y: y(level), dy: 4, "text-anchor": "end" }, percent(level)),
    ]),
    curve(smoothed(points), axis.x, levels.at(-1)),
    points.map(({ year, share }) =>
      svg("circle.point", { cx: `${axis.x(year)}%`, cy: y(share), r: 2.5 }, svg("title", `${year}: ${percent(share)}`)),
    ),
  );
  return [
    h("div.trend", plot, axis.labels()),
    fold(
      "As a table",
      table(
        ["Year", "Share"],
        allPoints.toReversed().map(({ year, share }) => [year, percent(share)]),
      ),
    ),
  ];
}
