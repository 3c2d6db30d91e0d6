// Reviewers for one pasted manuscript: candidates, conflicts and a panel. Nothing of it goes into the address.

import { ask, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { action } from "../parts/actions.js";
import { dropzone } from "../parts/files.js";
import { field, fold, form, whole } from "../parts/forms.js";
import { badge, page, panel } from "../parts/frames.js";
import { progress } from "../parts/progress.js";
import { empty, failure, nothing, notice } from "../parts/states.js";
import { unlessEmpty } from "../parts/welcome.js";
import { discard, finish, head, pathOf, policyFields, policyOf, POOL_HINT, readSheets } from "../reviewing/calls.js";
import { matchList, remarks, rules, unidentified } from "../reviewing/matches.js";

/** The result is deleted from the server as soon as the page has it. */
async function run(call, place) {
  const review = await ask("/reviews", call);
  const bar = progress(
    review.job,
    action("Cancel", () => discard(review), "small"),
  );
  fill(place, h("div.panel", bar));
  try {
    await finish(review, bar);
    return await get(`${pathOf(review)}/result`);
  } finally {
    await discard(review);
  }
}

function candidates(result, notices) {
  const [{ matches, set_aside, unidentified_authors }] = result.items;
  return [
    remarks(
      [...notices, ...result.notices],
      unidentified(unidentified_authors, "Authors who were not identified"),
      unidentified(result.reviewers, "Reviewers who were not identified"),
    ),
    panel(
      "Candidates",
      matches.length ? matchList(matches) : nothing("Nobody without a conflict has written anything like it."),
      { note: "The best match first, each with their closest papers" },
    ),
    panel(
      "Conflicts",
      [set_aside.length ? matchList(set_aside) : nothing("None of the best matches was set aside."), rules(result)],
      { note: "They would have been among the candidates" },
    ),
  ];
}

function panelOf({ items: [{ matches, fields, uncovered_fields }] }) {
  return panel(
    "Panel",
    [
      h(
        "p.covers",
        h("span.label", "Its fields"),
        fields.map((name) => badge(name, uncovered_fields.includes(name) && "warn")),
      ),
      uncovered_fields.length > 0 && notice(`Nobody on the panel covers ${uncovered_fields.join("; ")}.`, "warn"),
      matches.length ? matchList(matches) : nothing("No panel could be formed."),
    ],
    { note: "The fewest people who together cover the manuscript's fields" },
  );
}

export default unlessEmpty(() => {
  const idle = () =>
    empty(
      "Who should review it?",
      "Paste an abstract and its authors to see candidates, their conflicts of interest, and a panel.",
    );
  const results = h("div.stack.results", { tabindex: -1 }, idle());

  async function submit(data) {
    const authors = data
      .get("authors")
      .split(/[\n;]/)
      .map((line) => line.trim())
      .filter(Boolean);
    const { call, notices } = await readSheets(data, [
      ["text", data.get("abstract")],
      ...authors.map((line) => ["author", line]),
    ]);
    const fields = data
      .get("fields")
      .split(/[,;]/)
      .map((name) => name.trim())
      .filter(Boolean);
    Object.assign(call.manuscripts[0], { title: data.get("title"), abstract: data.get("abstract"), fields });
    const [first, second] = [h("div.stack"), h("div.stack")];
    fill(results, first, second).focus();
    const task = (task, limit) => ({ ...call, ...policyOf(data), task, limit: Number(data.get(limit)) });
    try {
      fill(first, candidates(await run(task("reviewers", "limit"), first), notices));
    } catch (error) {
      return fill(first, failure(error));
    }
    fill(second, await run(task("panels", "size"), second).then(panelOf, failure));
  }

  const secret = { autocomplete: "off", spellcheck: "false" }; // a browser's spelling service may be another company's
  const manuscript = form(
    { label: "Find reviewers", submit },
    field("Title", h("input", { type: "text", name: "title", ...secret })),
    field("Abstract", h("textarea", { name: "abstract", rows: 9, required: true, ...secret })),
    field(
      "Authors",
      h("textarea", { name: "authors", rows: 3, placeholder: "Ann Lee (Tarn University)", ...secret }),
      "One on each line. An institution, address or ORCID tells namesakes apart.",
    ),
    fold(
      "Options",
      dropzone("Only from a pool", POOL_HINT, { name: "pool" }),
      h(
        "div.pair",
        field("Candidates", whole("limit", 8, 1, { required: true })),
        field("Largest panel", whole("size", 6, 1, { required: true })),
      ),
      field(
        "Fields to cover",
        h("input", { type: "text", name: "fields", placeholder: "Found in the text", ...secret }),
        "Parted by commas.",
      ),
      policyFields(),
    ),
  );
  return page(head("One manuscript"), h("div.columns.reversed", h("div.panel", manuscript), results));
});
