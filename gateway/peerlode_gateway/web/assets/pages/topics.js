// Every topic, with its course over the years.

import { growth } from "../charts/trend.js";
import { topics } from "../lib/network.js";
import { catalogue } from "../parts/catalogue.js";
import { page, pageHead } from "../parts/frames.js";
import { empty, later } from "../parts/states.js";
import { topicCard } from "../parts/topic-card.js";
import { unlessEmpty } from "../parts/welcome.js";

const TOPICS = {
  noun: "topic",
  text: ({ label, words }) => [label, ...words.map(({ word }) => word)].join(" "),
  item: topicCard,
  orders: {
    rising: ["Rising first", (a, b) => growth(b.years) - growth(a.years)],
    largest: ["Largest first", (a, b) => b.share - a.share],
    fading: ["Fading first", (a, b) => growth(a.years) - growth(b.years)],
    name: ["By name", (a, b) => a.label.localeCompare(b.label)],
  },
};

export default unlessEmpty(({ query, status }) =>
  page(
    pageHead("Topics", "The themes that a topic model finds in the papers, each with its share of the years."),
    status.models.length
      ? later(async () => catalogue(await topics(), query, TOPICS), 5)
      : empty("The topics are still being learned", "They appear when the first import has finished."),
  ),
);
