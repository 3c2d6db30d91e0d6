// Topics, concepts and words, as chips and as bars.

import { at, searchAddress } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { percent } from "../lib/format.js";

export const topicLink = ({ topic, label }, selector = "a") => h(selector, { href: at`/topics/${topic}` }, label);

export const chips = (links) =>
  links.length > 0 &&
  h(
    "ul.chips",
    links.map((link) => h("li", link)),
  );

export const topicChips = (topics) => chips(topics.map((topic) => topicLink(topic, "a.chip")));

export const searchChips = (texts) => chips(texts.map((text) => h("a.chip", { href: searchAddress(text) }, text)));

export const meter = (share) =>
  h("span.meter", { "aria-hidden": "true" }, h("span", { style: { width: `${100 * share}%` } }));

/** Items with a `share`, each with a bar that is relative to the largest. */
export function shares(items, label) {
  const most = Math.max(...items.map(({ share }) => share));
  return h(
    "ul.shares",
    items.map((item) => h("li", label(item), h("span.small", percent(item.share)), meter(item.share / most))),
  );
}
