// The parts that pages are laid out with.

import { h } from "../lib/dom.js";
import { setTitle } from "../lib/router.js";

/** It names the document too. */
export function pageHead(title, lead, { above, actions } = {}) {
  setTitle(title);
  return h(
    "header.page-head",
    h("div", above && h("p.eyebrow", above), h("h1", title), lead && h("p.lead", lead)),
    actions && h("div.actions", actions),
  );
}

export const page = (...content) => h("div.wrap.page", content);

export const panel = (title, content, { note, actions } = {}) =>
  h(
    "section.panel",
    { "aria-label": title },
    h("header", h("div", h("h2", title), note && h("p.small", note)), actions && h("div.actions", actions)),
    content,
  );

export const columns = (wide, narrow) => h("div.columns", h("div.stack", wide), h("div.stack", narrow));

export const tabs = (label, links, here) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    links.map(([text, href]) => h("a", { href, "aria-current": text === here && "page" }, text)),
  );

export const figures = (pairs) =>
  h(
    "dl.figures",
    pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs
      .filter(([, value]) => [value].flat().some(Boolean))
      .map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

export const badge = (text, kind) => h("span.badge", { class: kind }, text);
