// What to do first, for a network with no papers.

import { h } from "../lib/dom.js";
import { status } from "../lib/network.js";
import { can } from "../lib/session.js";
import { page } from "./frames.js";
import { empty } from "./states.js";

const STEPS = [
  [
    "Import publications",
    "Drop in an export from a library or a database: BibTeX, RIS, DBLP, PubMed, OpenAlex, Scopus or a spreadsheet.",
  ],
  ["peerlode does the rest", "It works out who is who, links co-authors, and learns the topics of the papers."],
  ["Ask", "Find experts and reviewers, each with the papers that show why."],
];

export function welcome() {
  if (!can("write"))
    return page(empty("The network is empty", "Whoever runs this site has not imported any publications yet."));
  return page(
    h(
      "div.welcome",
      h("h1", "The network is empty"),
      h("p.lead", "It grows from publication records. Start with one file."),
      h(
        "ol.steps",
        STEPS.map(([title, text]) => h("li.card", h("h2", title), h("p", text))),
      ),
      h("a.button.primary.large", { href: "/import" }, "Import a file"),
      h(
        "p.small",
        "No file yet? ",
        h("code", "peerlode harvest --people staff.xlsx"),
        " fetches the papers of a list of names.",
      ),
    ),
  );
}

/** A page that makes sense only with papers. It is given the network's status too. */
export const unlessEmpty = (render) => async (request) => {
  const known = await status();
  request.signal.throwIfAborted();
  return known.papers === 0 ? welcome() : render({ ...request, status: known });
};
