// Interests over time: papers by year, and under them a row for each leading topic, earliest first.

import { h, svg } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { fold } from "../parts/forms.js";
import { table } from "../parts/lists.js";
import { nothing } from "../parts/states.js";
import { topicLink } from "../parts/subjects.js";
import { yearAxis } from "./years.js";

const ROWS = 7;
const WIDEST_BAR = 7; // percent

function leadingTopics(years, weigh) {
  const topics = new Map();
  for (const one of years) {
    for (const { topic, label, share } of one.topics) {
      if (!topics.has(topic)) topics.set(topic, { topic, label, total: 0, bars: [] });
      const note = `${one.year}: ${percent(share)} of ${count(one.papers, "paper")}`;
      topics.get(topic).bars.push({ year: one.year, value: weigh(one, share), note });
      topics.get(topic).total += Math.sqrt(one.papers) * share; // so that early, quieter years get rows too
    }
  }
  const sum = (bars, of) => bars.reduce((total, bar) => total + of(bar), 0);
  const centre = ({ bars }) => sum(bars, (bar) => bar.year * bar.value) / sum(bars, (bar) => bar.value);
  return [...topics.values()]
    .sort((a, b) => b.total - a.total)
    .slice(0, ROWS)
    .sort((a, b) => centre(a) - centre(b));
}

function row(axis, label, bars, most, kind) {
  const width = Math.min(axis.slot * 0.78, WIDEST_BAR);
  const drawn = bars.map(({ year, value, note }) => {
    const height = Math.max(5, (100 * value) / most);
    const box = {
      x: `${axis.x(year) - width / 2}%`,
      y: `${100 - height}%`,
      width: `${width}%`,
      height: `${height}%`,
      rx: 1.5,
    };
    return svg("rect", box, svg("title", note));
  });
  const rules = axis.ticks.map((year) =>
    svg("line.rule", { x1: `${axis.x(year)}%`, x2: `${axis.x(year)}%`, y2: "100%" }),
  );
  return h("div.row", { class: kind }, label, svg("svg", { "aria-hidden": "true" }, rules, drawn));
}

/** `years` have `year`, `papers` and `topics`. With `byShare`, a bar is a share of its year rather than a number of papers. */
export function timeline(allYears, { byShare = false } = {}) {
  if (!allYears.length) return nothing("None of the papers has a year.");
  const axis = yearAxis(allYears.map(({ year }) => year));
  const years = allYears.filter(axis.has);
  const topics = leadingTopics(years, ({ papers }, share) => (byShare ? share : papers * share));
  const most = Math.max(...topics.flatMap(({ bars }) => bars.map(({ value }) => value)));
  const mostPapers = Math.max(...years.map(({ papers }) => papers));
  const papers = years.map(({ year, papers }) => ({ year, value: papers, note: `${year}: ${count(papers, "paper")}` }));
  const named = ({ topics }) =>
    topics
      .slice(0, 3)
      .map(({ label, share }) => `${label} (${percent(share)})`)
      .join("; ");
  return [
    h(
      "div.timeline",
      row(
        axis,
        h("span", "Papers a year ", h("span.small", `up to ${mostPapers.toLocaleString("en")}`)),
        papers,
        mostPapers,
        "total",
      ),
      topics.map((topic, place) => row(axis, topicLink(topic), topic.bars, most, `series-${place}`)),
      h("div.row.ticks", h("span"), axis.labels()),
    ),
    fold(
      "As a table",
      table(
        ["Year", "Papers", "Leading topics"],
        allYears.toReversed().map((one) => [one.year, one.papers, named(one)]),
      ),
    ),
  ];
}
