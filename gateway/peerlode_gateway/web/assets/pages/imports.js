// Dropping files to import them, and the record of earlier imports.

import { at } from "../lib/addresses.js";
import { change, get, isOpen, upload, watch } from "../lib/api.js";
import { button, fill, h, joined } from "../lib/dom.js";
import { count, moment, number } from "../lib/format.js";
import { action, toast } from "../parts/actions.js";
import { dropzone } from "../parts/files.js";
import { dialog, fold } from "../parts/forms.js";
import { badge, figures, page, pageHead } from "../parts/frames.js";
import { paged, table } from "../parts/lists.js";
import { progress } from "../parts/progress.js";
import { later, nothing, notice } from "../parts/states.js";

const STATES = { done: ["Imported", "good"], failed: ["Failed", "bad"], cancelled: ["Cancelled", "warn"] };
const FORMATS =
  "BibTeX, RIS, EndNote, PubMed, DBLP, OpenAlex, Crossref, Scopus, Web of Science, JSON Lines or a spreadsheet. It may be compressed.";

export const isLive = true;

const pathOf = ({ job }) => at`/imports/${job.id}`;
const heading = (name, detail, ...beside) =>
  h("header.line", h("div", h("h3", name), detail && h("p.small", detail)), h("div.actions", beside));

function problems({ problems, skipped }) {
  const unlisted = skipped - problems.filter((problem) => problem.skipped).length;
  const row = ({ file, line, cause, skipped }) => [
    joined([file, line && `line ${number(line)}`], ", "),
    skipped ? "Skipped" : "Note",
    cause,
  ];
  return [
    table(["Where", "What", "Why"], problems.map(row)),
    unlisted > 0 && nothing(`${number(unlisted)} more were skipped.`),
  ];
}

/** The list of imports leaves the problems out, so they are asked for when they are opened. */
function report(found) {
  if (!found.skipped && !found.problems.length) return null;
  const element = fold(found.skipped ? count(found.skipped, "skipped record") : "Notes");
  const load = async () => problems(found.problems.length ? found : await get(pathOf(found)));
  element.addEventListener("toggle", () => element.append(later(load, 1)), { once: true });
  element.open = found.problems.length > 0;
  return element;
}

export default function importsPage({ signal }) {
  // Imports run in turn, and a browser has few connections: one is followed at a time, and one is sent at a time.
  let [watching, sending] = [Promise.resolve(), Promise.resolve()];

  function confirmUndo(card, found) {
    async function submit() {
      const { removed } = await change(`${pathOf(found)}/undo`);
      show(card, await get(pathOf(found)));
      toast(`The import is undone: ${count(removed, "record")} removed.`);
    }
    const text =
      "Its records leave the network, unless another import has them too. To get them back, import the file again.";
    dialog(`Undo the import of ${found.filename}?`, { label: "Undo the import", kind: "danger", submit }, h("p", text));
  }

  function follow(card, found) {
    const cancel = action("Cancel", () => change(`${pathOf(found)}/cancel`), "small");
    const bar = progress(found.job, cancel);
    const tally = h("span", moment(found.job.created_at));
    const onState = ({ job, read }) => {
      bar.show(job);
      cancel.hidden = job.stage !== "reading"; // what has been read goes on into the network
      tally.textContent = `${count(read, "paper")} read`;
    };
    fill(card, heading(found.filename, tally), bar).setAttribute("aria-busy", "true");
    watching = watching
      .then(() => watch(pathOf(found), onState, signal))
      .then((ended) => {
        dispatchEvent(new Event("changed"));
        show(card, ended, true);
      })
      .catch((error) => fail(card, found.filename, error));
  }

  function fail(card, name, { message }) {
    fill(
      card,
      heading(name, null, badge(...STATES.failed)),
      h("div", { role: "alert" }, notice(message, "bad")),
    ).removeAttribute("aria-busy");
  }

  function show(card, found, isFresh) {
    if (isOpen(found)) return follow(card, found);
    const { job, filename, undone, added, updated, read } = found;
    const undo = !undone && added + updated > 0 && button("Undo", () => confirmUndo(card, found), "small");
    const counts = ["Added", "Updated", "Unchanged", "Skipped"].map((name) => [
      name,
      number(found[name.toLowerCase()]),
    ]);
    fill(
      card,
      heading(filename, moment(job.created_at), undone ? badge("Undone") : badge(...STATES[job.state]), undo),
      notice(job.error, "bad"),
      read > 0 && !undone && figures(counts),
      report(found),
      isFresh &&
        job.state === "done" &&
        !undone &&
        h("div.actions", h("a.button.primary", { href: "/" }, "Search the network")),
    ).removeAttribute("aria-busy");
  }

  function send(file) {
    const bar = progress({ state: "queued" });
    const card = h("li.card", { "aria-busy": "true" }, heading(file.name), bar);
    fresh.prepend(card);
    sending = sending
      .then(() =>
        upload("/imports", file, { filename: file.name }, (share) => bar.show({ stage: "uploading", progress: share })),
      )
      .then((started) => show(card, started, true))
      .catch((error) => fail(card, file.name, error));
  }

  function earlier(found) {
    const card = h("li.card");
    show(card, found);
    return card;
  }

  const fresh = h("ol.cards.imports", { "aria-label": "This visit's imports" });
  return page(
    pageHead(
      "Import",
      "Add publications to the network. A paper that is there already is recognised, and not doubled.",
    ),
    h(
      "div.large",
      dropzone("Drop files here, or choose them", FORMATS, { multiple: true, onFiles: (files) => files.forEach(send) }),
    ),
    fresh,
    h("header.section-head", h("h2", "Earlier imports")),
    paged("/imports", { limit: 10 }, { list: "ol.cards.imports", item: earlier, none: () => nothing("None yet.") }),
  );
}
