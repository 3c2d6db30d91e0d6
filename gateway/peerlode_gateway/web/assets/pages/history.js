// The record of corrections, newest first. Any but an erasure can be undone.

import { ask, get } from "../lib/api.js";
import { h, joined } from "../lib/dom.js";
import { count, moment } from "../lib/format.js";
import { refresh } from "../lib/router.js";
import { action } from "../parts/actions.js";
import { undo } from "../parts/corrections.js";
import { badge } from "../parts/frames.js";
import { paged } from "../parts/lists.js";
import { paperLink } from "../parts/papers.js";
import { personLink } from "../parts/people.js";
import { queuePage } from "../parts/queue.js";
import { empty } from "../parts/states.js";

const paperOf = ({ paper_ids: [id] }) => (id ? paperLink({ id, title: "a paper" }) : "a paper");
const SENTENCES = {
  merge: (who, { other_id }) => [`Merged ${other_id} into `, who],
  separate: (who, { other }) => ["Told ", who, " from ", other],
  split: (who, { paper_ids }) => [`Split ${count(paper_ids.length, "paper")} from `, who],
  claim: (who, correction) => ["Gave ", paperOf(correction), " to ", who],
  disown: (who, correction) => ["Took ", paperOf(correction), " from ", who],
  rename: (who) => ["Renamed ", who],
  erase: () => "Erased a person",
};

/** A page of corrections, with their people's present names. */
async function named(path, query) {
  const page = await get(path, query);
  const ids = [...new Set(page.items.flatMap(({ person_id, other_id }) => [person_id, other_id]).filter(Boolean))];
  const { items } = ids.length ? await ask("/people/lookup", { ids }) : { items: [] };
  const link = (id) => personLink(items.find((item) => item.id === id)?.found ?? { name: id });
  return { ...page, items: page.items.map((one) => ({ ...one, who: link(one.person_id), other: link(one.other_id) })) };
}

function row(correction) {
  const { id, kind, who, created_at, made_by, undone_at } = correction;
  return h(
    "li.line",
    h("div", h("p", SENTENCES[kind](who, correction)), h("p.small", joined([moment(created_at), made_by, id], " · "))),
    undone_at ? badge("Undone") : kind !== "erase" && action("Undo", () => undo(correction, refresh), "small"),
  );
}

export default function historyPage() {
  const none = () => empty("No corrections yet", "Those made in the queue or on a person's page are listed here.");
  return queuePage(
    "History",
    paged("/corrections", { limit: 30 }, { list: "ul.panel.papers", item: row, none, load: named }),
  );
}
