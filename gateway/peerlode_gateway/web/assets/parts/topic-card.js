// A topic among others: its words, and its course.

import { sparkline } from "../charts/trend.js";
import { h } from "../lib/dom.js";
import { topicLink } from "./subjects.js";

const WORDS_SHOWN = 7;

export const topicCard = ({ id, label, words, years }, heading = "h2") =>
  h(
    "li.card.linked.topic.themed",
    h(heading, topicLink({ topic: id, label })),
    h(
      "p.small",
      words
        .slice(0, WORDS_SHOWN)
        .map(({ word }) => word)
        .join(", "),
    ),
    sparkline(years),
  );
