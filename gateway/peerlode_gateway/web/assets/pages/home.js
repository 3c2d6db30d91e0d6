// The front page: the search box, and the ways in.

import { growth } from "../charts/trend.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { topics } from "../lib/network.js";
import { can } from "../lib/session.js";
import { page } from "../parts/frames.js";
import { searchBox } from "../parts/pickers.js";
import { later, notice } from "../parts/states.js";
import { topicCard } from "../parts/topic-card.js";
import { unlessEmpty } from "../parts/welcome.js";

const TOPICS_SHOWN = 6;
const WAYS = [
  ["read", "/connections", "Trace a connection", "See the chains of co-authors that lead from one person to another."],
  [
    "review",
    "/reviewers",
    "Find reviewers",
    "Paste an abstract for candidates, their conflicts of interest, and a panel.",
  ],
  [
    "review",
    "/reviewers/assign",
    "Assign a call",
    "Upload submissions and a committee, and download a balanced assignment.",
  ],
];

async function someTopics() {
  const items = (await topics()).toSorted((a, b) => growth(b.years) - growth(a.years)).slice(0, TOPICS_SHOWN);
  return h(
    "ul.grid",
    items.map((topic) => topicCard(topic, "h3")),
  );
}

export default unlessEmpty(({ status }) => {
  const { papers, people, venues, backlog, models, services } = status;
  const sizes =
    papers !== null && `${count(people, "person", "people")}, ${count(papers, "paper")} and ${count(venues, "venue")}`;
  const ways = WAYS.filter(([scope]) => can(scope));
  return [
    h(
      "section.hero",
      h(
        "div.wrap",
        h("h1", "Who knows about this?"),
        h("p.lead", "Find experts, papers and venues, each with its evidence."),
        searchBox("", {}, true),
        h("p.sizes", sizes),
      ),
    ),
    page(
      services.some(({ up }) => !up) && notice("A part of peerlode is down, so some answers may be missing.", "warn"),
      backlog.length > 0 &&
        notice(`The network is being updated (${backlog[0].stage}). Answers may not have the newest papers yet.`),
      h(
        "ul.grid",
        ways.map(([, href, title, text]) => h("li.card.linked.way", h("h2", h("a", { href }, title)), h("p", text))),
      ),
      models.length > 0 && [
        h("header.section-head", h("h2", "Rising topics"), h("a", { href: "/topics" }, "All topics")),
        later(someTopics, 2),
      ],
    ),
  ];
});
