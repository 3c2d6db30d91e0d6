// Homepages that were read, and wait for someone to say whose they are.

import { at } from "../lib/addresses.js";
import { change } from "../lib/api.js";
import { external, h, joined } from "../lib/dom.js";
import { capital, count } from "../lib/format.js";
import { action } from "../parts/actions.js";
import { factRows } from "../parts/facts.js";
import { facts } from "../parts/frames.js";
import { paged } from "../parts/lists.js";
import { personLink, personRow } from "../parts/people.js";
import { queuePage, settle } from "../parts/queue.js";
import { empty, nothing } from "../parts/states.js";

function homepageCard({ id, name, source, reason, facts: found, candidates }) {
  const reject = async () => {
    await change(at`/pages/${id}/reject`);
    settle(card, `The page for ${name} is rejected.`);
  };
  const candidate = ({ person, papers, same_institution, same_identifier }) => {
    const clues = [
      same_identifier && "the same identifier",
      same_institution && "the same institution",
      papers > 0 && `${count(papers, "paper")} of theirs`,
    ];
    const accept = async () => {
      await change(at`/pages/${id}/accept`, { person: person.id });
      settle(card, h("span", "The page is now part of the profile of ", personLink(person), "."));
    };
    const evidence = clues.some(Boolean) && ["The page has ", joined(clues, ", "), "."];
    return h(
      "li.line",
      h("div", personRow(person), evidence && h("p.small.clues", evidence)),
      action("It is theirs", accept, "small"),
    );
  };
  const card = h(
    "li.card.doubt",
    h(
      "header",
      h("h2", `Whose is this page for ${name}?`),
      h("p.small", joined([source && external(source), reason && capital(reason)], " · ")),
    ),
    h(
      "div.pair.wide",
      h(
        "div",
        h("p.label", "The page says"),
        found.length ? facts(factRows(found)) : nothing("Nothing could be read from it."),
      ),
      h("div", h("p.label", "It may belong to"), h("ul.rows", candidates.map(candidate))),
    ),
    h("div.actions", action("Reject the page", reject)),
  );
  return card;
}

export default function homepagesPage() {
  const none = () =>
    empty("No homepages are waiting", [
      "Those that ",
      h("code", "peerlode enrich"),
      " cannot match with one person appear here.",
    ]);
  return queuePage("Homepages", paged("/pages", { state: "waiting", limit: 10 }, { item: homepageCard, none }));
}
