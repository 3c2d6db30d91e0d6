// A venue: its themes, how they have moved, and who writes on them.

import { timeline } from "../charts/timeline.js";
import { at } from "../lib/addresses.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { badge, columns, page, pageHead, panel } from "../parts/frames.js";
import { paperList } from "../parts/papers.js";
import { peopleList } from "../parts/people.js";
import { searchBox } from "../parts/pickers.js";
import { later, nothing } from "../parts/states.js";
import { shares, topicLink } from "../parts/subjects.js";

const rise = (topic) =>
  h(
    "li",
    h(
      "div",
      h(
        "header.line",
        h("h3", topicLink(topic)),
        badge(`from ${percent(topic.share_before)} to ${percent(topic.share_lately)}`, "good"),
      ),
      paperList(topic.papers.slice(0, 2)),
    ),
  );

async function trends(path) {
  const { items, years, notice } = await get(`${path}/rising`, { limit: 6 });
  return [
    panel("Topics over time", timeline(years, { byShare: true }), { note: "Each topic's share of the year's papers" }),
    items.length
      ? panel("Rising topics", h("ul.papers", items.map(rise)), { note: notice })
      : panel("Rising topics", nothing(notice)),
  ];
}

async function themes(path) {
  const { topics, people } = await get(`${path}/topics`);
  return [
    panel("Themes", topics.length ? shares(topics, (topic) => topicLink(topic)) : nothing("No topic stands out.")),
    panel("People", people.length ? peopleList(people.map(({ person }) => person)) : nothing("Nobody."), {
      note: "Those who write most on its themes",
    }),
  ];
}

export default async function venuePage({ id, signal }) {
  const venue = await get(at`/venues/${id}`, {}, { signal });
  const path = at`/venues/${venue.id}`;
  const search = searchBox("", { venue: venue.name });
  search.elements.q.placeholder = "Search within this venue";
  return page(
    pageHead(venue.name, count(venue.paper_count, "paper"), { above: h("a", { href: "/venues" }, "Venues") }),
    columns(
      [search, later(() => trends(path), 6)],
      later(() => themes(path), 6),
    ),
  );
}
