// A person's papers, newest first, with the means to part with some.

import { at } from "../lib/addresses.js";
import { collect } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { count, folded } from "../lib/format.js";
import { can } from "../lib/session.js";
import { action, exporter } from "../parts/actions.js";
import { panel } from "../parts/frames.js";
import { batched } from "../parts/lists.js";
import { authorsOf, paperFacts, paperLink } from "../parts/papers.js";
import { byline } from "../parts/people.js";
import { later, nothing } from "../parts/states.js";
import { disown, split } from "./correcting.js";

const AT_ONCE = 15;
const AUTHORS_SHOWN = 12;

const wordsOf = ({ title, venue, year, authors }) =>
  folded([title, venue, year, ...authors.map(({ name }) => name)].join(" "));

async function paperRows(profile) {
  const papers = (await collect(at`/people/${profile.id}/papers`)).items.sort((a, b) => (b.year ?? 0) - (a.year ?? 0));
  const [picked, list] = [new Set(), h("div")];
  const tally = h("span", { role: "status" });
  const bar = h(
    "div.selection",
    { hidden: true },
    tally,
    action("These are by one other person", () => split(profile, [...picked]), "small primary"),
  );

  function pick(paper, isPicked) {
    picked[isPicked ? "add" : "delete"](paper.id);
    tally.textContent = `${count(picked.size, "paper")} selected`;
    bar.hidden = !picked.size;
  }

  const item = (paper) =>
    h(
      "li",
      h("input.editing", {
        type: "checkbox",
        checked: picked.has(paper.id),
        "aria-label": `Select ${paper.title}`,
        onchange: ({ target }) => pick(paper, target.checked),
      }),
      h(
        "div",
        h("h3", paperLink(paper)),
        byline(authorsOf(paper).slice(0, AUTHORS_SHOWN), paper.authors.length),
        h("p.small", paperFacts(paper)),
      ),
      action("Not theirs", () => disown(profile, paper), "small editing"),
    );

  function show(text) {
    const found = papers.filter((paper) =>
      folded(text)
        .split(/\s+/)
        .every((word) => wordsOf(paper).includes(word)),
    );
    fill(list, found.length ? batched(found, AT_ONCE, "ul.papers", item) : nothing("No paper has those words."));
  }

  show("");
  const filter = {
    type: "search",
    "aria-label": "Filter the papers",
    placeholder: "Filter by title, co-author, venue or year",
  };
  return [papers.length > AT_ONCE && h("input", { ...filter, oninput: ({ target }) => show(target.value) }), list, bar];
}

export function papersPanel(profile) {
  const toggle = button(
    "Correct the list",
    () => toggle.setAttribute("aria-pressed", element.classList.toggle("is-editing")),
    "small",
  );
  toggle.setAttribute("aria-pressed", "false");
  const actions = [
    can("write") && profile.paper_ids.length > 1 && toggle,
    exporter("BibTeX", "/exports/papers", { person: profile.id, format: "bibtex" }),
  ];
  const element = panel(
    "Papers",
    later(() => paperRows(profile), 5),
    { actions },
  );
  return element;
}
