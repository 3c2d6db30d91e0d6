// Every journal and conference.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { venues } from "../lib/network.js";
import { catalogue } from "../parts/catalogue.js";
import { page, pageHead } from "../parts/frames.js";
import { venueLink } from "../parts/papers.js";
import { empty, later } from "../parts/states.js";
import { meter } from "../parts/subjects.js";
import { unlessEmpty } from "../parts/welcome.js";

const ORDERS = {
  largest: ["Largest first", (a, b) => b.paper_count - a.paper_count],
  name: ["By name", (a, b) => a.name.localeCompare(b.name)],
};

async function list(query) {
  const all = await venues();
  if (!all.length) return empty("No venues", "None of the papers says where it appeared.");
  const item = (venue) =>
    h(
      "li.card.linked.topic",
      h("h2", venueLink(venue)),
      h("p.small", count(venue.paper_count, "paper")),
      meter(venue.paper_count / all[0].paper_count),
    );
  return catalogue(all, query, { noun: "venue", text: ({ name }) => name, orders: ORDERS, item });
}

export default unlessEmpty(({ query }) =>
  page(
    pageHead("Venues", "The journals and conferences where the papers appeared."),
    later(() => list(query), 5),
  ),
);
