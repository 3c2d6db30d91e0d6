// What the queue's three pages share.

import { h } from "../lib/dom.js";
import { page, pageHead, tabs } from "./frames.js";

const TABS = [
  ["Identities", "/queue"],
  ["Homepages", "/queue/homepages"],
  ["History", "/queue/history"],
];

export const queuePage = (here, content) =>
  page(
    pageHead("Queue", "Close calls that need a person's judgement. A decision holds through later imports."),
    tabs("Queue", TABS, here),
    content,
  );

/** Puts a line in a decided card's place, so that the list does not jump. Its `restore` brings the card back. */
export function settle(card, text) {
  const line = h("li.card.settled", { tabindex: -1 }, text);
  card.replaceWith(line);
  line.focus({ preventScroll: true });
  card.restore = () => line.replaceWith(card);
}
