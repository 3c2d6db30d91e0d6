// What stands in for content: loading, nothing, and failure.

import { button, fill, h } from "../lib/dom.js";

const HEADINGS = {
  0: "No connection",
  400: "That could not be understood",
  401: "You need to sign in",
  403: "You may not do that",
  404: "Not found",
  409: "That cannot be done",
  413: "That is too large",
  429: "Too many requests",
  503: "Not available just now",
};

export const skeleton = (rows = 3) =>
  h(
    "div.skeleton",
    h("span.unseen", "Loading"),
    Array.from({ length: rows }, () => h("div")),
  );

export const empty = (heading, text, ...actions) =>
  h("div.state", h("h2", heading), text && h("p", text), actions.some(Boolean) && h("div.actions", actions));

export const nothing = (text) => h("p.muted", text);

export const notice = (text, kind) => text && h("p.notice", { class: kind }, text);

export function failure(error, retry) {
  if (error.name === "AbortError") return null;
  if (error.status === undefined) console.error(error); // the page's own fault
  const mayPass = ![400, 403, 404, 409, 413].includes(error.status);
  return h(
    "div.state.failed",
    { role: "alert" },
    h("h2", HEADINGS[error.status] ?? "Something went wrong"),
    h("p", error.message),
    error.status >= 500 && error.requestId && h("p.small", `Request ${error.requestId}`),
    retry && mayPass && h("div.actions", button("Try again", retry)),
  );
}

/** A place that shows a skeleton, and then what `load` gives, or why it failed. */
export function later(load, rows) {
  const place = h("div.later");
  async function attempt() {
    fill(place, skeleton(rows)).setAttribute("aria-busy", "true");
    fill(place, await load().catch((error) => failure(error, attempt))).removeAttribute("aria-busy");
  }
  attempt();
  return place;
}
