// A topic: its course, and its words, people and venues.

import { trend } from "../charts/trend.js";
import { at, searchAddress } from "../lib/addresses.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, percent } from "../lib/format.js";
import { columns, page, pageHead, panel } from "../parts/frames.js";
import { venueLink } from "../parts/papers.js";
import { personRow } from "../parts/people.js";
import { nothing } from "../parts/states.js";
import { shares } from "../parts/subjects.js";

export default async function topicPage({ id, signal }) {
  const { label, share, words, people, venues, years } = await get(at`/topics/${id}`, {}, { signal });
  const actions = [
    h("a.button.small", { href: searchAddress(label) }, "Find experts"),
    h("a.button.small", { href: searchAddress(label, { kind: "papers" }) }, "Find papers"),
  ];
  return page(
    pageHead(capital(label), `${percent(share)} of all that is written in the network`, {
      above: h("a", { href: "/topics" }, "Topics"),
      actions,
    }),
    columns(
      [
        panel("Trend", trend(years), { note: "Its share of each year's writing, and a line that smooths it" }),
        panel(
          "People",
          people.length
            ? h(
                "ul.rows.spread",
                people.map(({ person }) => h("li", personRow(person))),
              )
            : nothing("Nobody."),
          { note: "Those who have written most on it" },
        ),
      ],
      [
        panel(
          "Words",
          shares(words, ({ word }) => h("a", { href: searchAddress(word) }, word)),
        ),
        panel(
          "Venues",
          venues.length ? shares(venues, ({ venue }) => venueLink(venue)) : nothing("Its papers name none."),
        ),
      ],
    ),
  );
}
