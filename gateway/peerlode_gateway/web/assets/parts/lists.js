// Long lists, a page at a time.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { action } from "./actions.js";
import { later, notice } from "./states.js";

/** `next` gives further elements, and whether any remain. */
function growing(list, hasMore, next) {
  const more = action("Show more", async () => {
    const [elements, remain] = await next();
    list.append(...elements);
    more.hidden = !remain;
    elements[0]?.querySelector("a, button, input, summary")?.focus({ preventScroll: true });
  });
  more.hidden = !hasMore;
  return [list, h("div.more", more)];
}

/** One of the API's lists. `none` is given the empty answer. */
export function paged(path, query, { list = "ol.cards", item, none, load = get }) {
  return later(async () => {
    let page = await load(path, query);
    if (!page.items.length) return none(page);
    const next = async () => {
      page = await load(path, { ...query, cursor: page.next_cursor });
      return [page.items.map(item), page.next_cursor];
    };
    return [notice(page.notice), growing(h(list, page.items.map(item)), page.next_cursor, next)];
  }, 5);
}

/** Items that are at hand. */
export function batched(items, size, list, item) {
  let shown = 0;
  const next = () => [items.slice(shown, (shown += size)).map((one) => item(one)), shown < items.length];
  const [first, remain] = next();
  return growing(h(list, first), remain, next);
}

export const table = (headers, rows) =>
  h(
    "div.scrolls",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headers.map((header) => h("th", { scope: "col" }, header)),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );
