// A finished assignment: its downloads, each manuscript's reviewers, and each reviewer's load.

import { download, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { action, exporter } from "../parts/actions.js";
import { field, select } from "../parts/forms.js";
import { columns, figures, panel } from "../parts/frames.js";
import { batched, paged } from "../parts/lists.js";
import { personLink } from "../parts/people.js";
import { meter } from "../parts/subjects.js";
import { matchList, personOf, remarks, rules, unidentified, verdict } from "./matches.js";

const SYSTEMS = [
  ["hotcrp", "HotCRP"],
  ["openreview", "OpenReview"],
  ["openreview-alternates", "OpenReview, alternates"],
  ["cmt", "CMT"],
  ["easychair", "EasyChair"],
];

function manuscript({ id, title, matches, alternates, set_aside }) {
  const seat = (match) => h("span.seat", personOf(match.reviewer).name, match.verdict !== "clear" && verdict(match));
  const group = (name, some) => some.length > 0 && [h("p.label", name), matchList(some)];
  return h(
    "li",
    h(
      "details.manuscript",
      h("summary", h("span.name", h("span.source", id), " ", title), h("span.seats", matches.map(seat))),
      group("Reviewers", matches),
      group("Alternates", alternates),
      group("Set aside", set_aside),
    ),
  );
}

function downloads(path) {
  const system = select("system", SYSTEMS);
  const file = (label, form, kind) => exporter(label, `${path}/exports/${form}`, {}, kind);
  return panel("Download", [
    h("div.actions", file("Workbook", "xlsx", "primary"), file("CSV", "csv", ""), file("Report", "html", "")),
    h(
      "div.toolbar",
      field("For a conference system", system),
      action("Download", () => download(`${path}/exports/${system.value}`)),
    ),
  ]);
}

export async function assignment(path, notices, again) {
  const result = await get(`${path}/result`, { limit: 1 });
  const members = result.reviewers
    .map((party, place) => ({ party, ...result.loads[place] }))
    .sort((a, b) => b.assigned - a.assigned);
  const load = ({ party, assigned, most }) =>
    h("li", personLink(personOf(party)), h("span.small", `${assigned} of ${most}`), meter(most ? assigned / most : 0));
  const totals = figures([
    ["Reviews assigned", number(members.reduce((sum, { assigned }) => sum + assigned, 0))],
    ["Reviewers used", `${number(members.filter(({ assigned }) => assigned).length)} of ${number(members.length)}`],
    ["Heaviest load", members[0].assigned],
  ]);
  const expiry = h("p.small", "The server keeps it encrypted until you delete it or it expires.");
  return [
    panel("The assignment is ready", [totals, expiry], { actions: again }),
    remarks([...notices, ...result.notices], unidentified(result.reviewers, "Reviewers who were not identified")),
    columns(
      panel(
        "Manuscripts",
        [paged(`${path}/result`, { limit: 20 }, { list: "ul.papers", item: manuscript }), rules(result)],
        { note: "Open one for its evidence and conflicts" },
      ),
      [h("div.leads", downloads(path)), panel("Loads", batched(members, 20, "ul.shares", load))],
    ),
  ];
}
