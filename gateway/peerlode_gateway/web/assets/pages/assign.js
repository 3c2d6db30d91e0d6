// A whole call: upload its sheets, follow the job, and download the assignment.

import { ask, get } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { action } from "../parts/actions.js";
import { dropzone } from "../parts/files.js";
import { field, fold, form, select, whole } from "../parts/forms.js";
import { page, panel } from "../parts/frames.js";
import { progress } from "../parts/progress.js";
import { failure } from "../parts/states.js";
import { unlessEmpty } from "../parts/welcome.js";
import { assignment } from "../reviewing/assignment.js";
import { discard, finish, head, pathOf, policyFields, policyOf, POOL_HINT, readSheets } from "../reviewing/calls.js";

// The job's id is the only key to its result. The tab keeps it, so that a reload loses nothing and no link gives it away.
const REMEMBERED = "peerlode.assignment";
const OBJECTIVES = [
  ["total", "The best matches overall"],
  ["fair", "The best for the worst-served paper"],
];

export const isLive = true;

const fields = () => [
  h(
    "div.pair.wide",
    dropzone(
      "Submissions",
      "A sheet with titles, abstracts and authors, as HotCRP, EasyChair or OpenReview export it",
      { name: "manuscripts", required: true },
    ),
    dropzone("Pool of reviewers", POOL_HINT, { name: "pool", required: true }),
  ),
  h(
    "div.fields",
    field("Reviewers for each paper", whole("per_paper", 3, 1, { required: true })),
    field("Most papers for a reviewer", whole("max_load", null, 0, { placeholder: "An even share, plus one" })),
    field("Alternates for each paper", whole("alternates", 0)),
  ),
  fold(
    "Bids, conflicts and further rules",
    h(
      "div.fields",
      dropzone("Bids", "Paper, reviewer, and a number or yes, maybe, no", { name: "bids", multiple: true }),
      dropzone("Declared conflicts", "Pairs of paper and reviewer", { name: "conflicts", multiple: true }),
      dropzone("Authors", "A row for each author of each paper", { name: "authors" }),
      dropzone("Earlier assignment", "All but its declined pairs stay", { name: "keep", multiple: true }),
      dropzone("Forced pairs", "They must be assigned", { name: "force", multiple: true }),
      dropzone("Overrides", "Pairs that are no conflict", { name: "overrides", multiple: true }),
    ),
    h(
      "div.fields",
      field("Fewest papers for a reviewer", whole("min_load", 0)),
      field("Aim for", select("objective", OBJECTIVES)),
      policyFields(),
    ),
  ),
];

export default unlessEmpty(({ signal }) => {
  const outcome = h("div.stack.results", { tabindex: -1 });
  const sheets = h("div.panel", form({ label: "Assign", submit }, fields()));

  function startOver() {
    sessionStorage.removeItem(REMEMBERED);
    fill(outcome);
    sheets.hidden = false;
    sheets.querySelector("input").focus();
  }

  async function follow({ job, summary, notices }) {
    const remove = async () => {
      await discard({ job });
      startOver();
    };
    const bar = progress(job, action("Cancel", remove, "small"));
    sheets.hidden = true;
    fill(outcome, panel("Assigning", bar, { note: summary })).focus({ preventScroll: true });
    try {
      await finish(await get(pathOf({ job })), bar, signal);
      fill(outcome, await assignment(pathOf({ job }), notices, action("Delete it and start again", remove, "small")));
    } catch (error) {
      if (signal.aborted || !sheets.hidden) return;
      if ([404, 409].includes(error.status)) startOver();
      fill(
        outcome,
        failure(error, () => follow({ job, summary, notices })),
        sheets.hidden && h("div.actions", button("Start again", startOver)),
      );
    }
  }

  async function submit(data) {
    const { call, notices } = await readSheets(data);
    const numbers = ["per_paper", "min_load", "max_load", "alternates"]
      .filter((name) => data.get(name))
      .map((name) => [name, Number(data.get(name))]);
    const { job } = await ask("/reviews", {
      ...call,
      ...policyOf(data),
      ...Object.fromEntries(numbers),
      objective: data.get("objective"),
      task: "assignments",
    });
    const summary = `${count(call.manuscripts.length, "manuscript")} and ${count(call.pool.length, "reviewer")}`;
    sessionStorage.setItem(REMEMBERED, JSON.stringify({ job: { id: job.id }, summary }));
    await follow({ job, summary, notices });
  }

  const earlier = JSON.parse(sessionStorage.getItem(REMEMBERED));
  if (earlier) follow({ ...earlier, notices: [] });
  return page(head("A whole call"), outcome, sheets);
});
