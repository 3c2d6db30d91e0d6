// Doubtful identities, those with most at stake first, each with what speaks for one person.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, percent } from "../lib/format.js";
import { action } from "../parts/actions.js";
import { correct } from "../parts/corrections.js";
import { fold } from "../parts/forms.js";
import { badge, facts } from "../parts/frames.js";
import { paged } from "../parts/lists.js";
import { paperList } from "../parts/papers.js";
import { personRow } from "../parts/people.js";
import { queuePage, settle } from "../parts/queue.js";
import { empty, nothing } from "../parts/states.js";

const PAPERS_SHOWN = 4;

const side = (heading, papers) =>
  h(
    "div",
    heading,
    paperList(papers.slice(0, PAPERS_SHOWN)),
    papers.length > PAPERS_SHOWN && fold(`${papers.length - PAPERS_SHOWN} more`, paperList(papers.slice(PAPERS_SHOWN))),
  );

function shared(doubt) {
  const rows = [
    ["Co-authors", doubt.shared_coauthors],
    ["Institutions", doubt.shared_affiliations],
    ["Venues", doubt.shared_venues],
    ["Words", doubt.shared_words],
  ];
  const isAny = rows.some(([, values]) => values.length);
  return h(
    "div.common",
    h("p.label", "In common"),
    isAny ? facts(rows.map(([name, values]) => [name, values.join(", ")])) : nothing("Only the name."),
  );
}

/** The corrections that say "one person" and "two people". */
function answers({ kind, person, other, papers }) {
  if (kind === "maybe_same") return ["merge", "separate"].map((kind) => ({ kind, person: person.id, other: other.id }));
  return [
    { kind: "claim", person: person.id, paper: papers[0].id },
    { kind: "split", person: person.id, papers: papers.map(({ id }) => id) },
  ];
}

function doubtCard(doubt) {
  const { person, other, papers, compared_with, probability } = doubt;
  const decide = (label, fields) => {
    const text = `${person.name}: ${label.toLowerCase()}.`;
    return action(label, () =>
      correct(
        fields,
        text,
        () => settle(card, text),
        () => card.restore(),
      ),
    );
  };
  const [one, two] = answers(doubt);
  const question = other
    ? "Are these two profiles one person?"
    : `${papers.length > 1 ? "Are these papers" : "Is this paper"} by the same ${person.name}?`;
  const doubted = h(
    "div.person",
    h("span.avatar", { "aria-hidden": "true" }, "?"),
    h("div", h("span.name", `${count(papers.length, "paper")} in doubt`), h("span.small", "Now on this profile")),
  );
  const card = h(
    "li.card.doubt",
    h("header.line", h("h2", question), badge(`${percent(probability)} likely one person`, "warn")),
    h("div.pair.wide", side(personRow(person), compared_with), side(other ? personRow(other) : doubted, papers)),
    shared(doubt),
    h("div.actions", decide("One person", one), decide("Two people", two)),
  );
  return card;
}

/** A decision moves the later doubts up, so after one the list is read from its start, without those that are shown. */
function unseenDoubts(signal) {
  const seen = new Set();
  const keyOf = ({ person, other, papers }) => [person.id, other?.id ?? papers[0].id].join();
  let isStale = false;
  addEventListener("changed", () => (isStale = true), { signal });
  return async (path, query) => {
    let page = { items: [], next_cursor: isStale ? null : query.cursor };
    do {
      page = await get(path, { ...query, cursor: page.next_cursor });
      page.items = page.items.filter((doubt) => !seen.has(keyOf(doubt)) && seen.add(keyOf(doubt)));
    } while (!page.items.length && page.next_cursor);
    isStale = false;
    return page;
  };
}

export const isLive = true;

export default function doubtsPage({ signal }) {
  const none = () => empty("No doubtful identities", "Close calls appear here after an import.");
  return queuePage(
    "Identities",
    paged("/doubts", { limit: 10 }, { item: doubtCard, none, load: unseenDoubts(signal) }),
  );
}
