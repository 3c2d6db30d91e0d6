// What the two pages for reviewers share: their head, the conflict policy, and running a call.

import { at } from "../lib/addresses.js";
import { ApiError, ask, isOpen, watch } from "../lib/api.js";
import { checkbox, field, select } from "../parts/forms.js";
import { pageHead, tabs } from "../parts/frames.js";

const TABS = [
  ["One manuscript", "/reviewers"],
  ["A whole call", "/reviewers/assign"],
];
const POLICIES = [
  ["acl", "ACL: co-authors of 5 years"],
  ["neurips", "NeurIPS: co-authors of 3 years"],
  ["nsf", "NSF: co-authors of 4 years"],
];

export const POOL_HINT = "A sheet with names, and e-mail addresses or institutions; or a list, one on each line";

export const head = (here) => [
  pageHead("Reviewers", "Manuscripts are confidential: they are never stored, and never join the network."),
  tabs("Reviewers for", TABS, here),
];

export const policyFields = () => [
  field("Conflict policy", select("preset", POLICIES), "Each also rules out colleagues, advisors and students."),
  checkbox("Also set aside those who could not be checked", { name: "only_clear" }),
];

export const policyOf = (data) => ({ policy: { preset: data.get("preset") }, only_clear: data.has("only_clear") });

/** Has the server read the form's files, and any further `fields`. */
export function readSheets(data, fields = []) {
  const sheets = new FormData();
  for (const [name, value] of [...[...data].filter(([, value]) => value instanceof File && value.name), ...fields])
    sheets.append(name, value);
  return ask("/reviews/sheets", sheets);
}

export const pathOf = ({ job }) => at`/reviews/${job.id}`;

/** Waits until the job is done, and throws if it has failed. */
export async function finish(review, bar, signal) {
  const { job } = isOpen(review) ? await watch(pathOf(review), ({ job }) => bar.show(job), signal) : review;
  if (job.state !== "done") throw new ApiError(409, job.error ?? "It was cancelled.");
}

/** Stops the job, and deletes its result. */
export const discard = (review) => ask(`${pathOf(review)}/cancel`);
