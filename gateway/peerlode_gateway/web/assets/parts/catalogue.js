// A list that is filtered and ordered in the browser. The address keeps both.

import { withQuery } from "../lib/addresses.js";
import { fill, h } from "../lib/dom.js";
import { count, folded } from "../lib/format.js";
import { note } from "../lib/router.js";
import { field, select } from "./forms.js";
import { batched } from "./lists.js";
import { empty } from "./states.js";

const AT_ONCE = 24;

/** `orders` maps a name to its label and its comparison; the first is the default. `text` is what the filter reads. */
export function catalogue(items, query, { noun, text, orders, item }) {
  const filter = h("input", { type: "search", name: "q", value: query.get("q") });
  const order = select(
    "order",
    Object.entries(orders).map(([name, [label]]) => [name, label]),
    query.get("order"),
  );
  const [list, tally] = [h("div"), h("p.small", { role: "status" })];

  function show() {
    const words = folded(filter.value).split(/\s+/);
    const found = items
      .filter((one) => words.every((word) => folded(text(one)).includes(word)))
      .sort(orders[order.value][1]);
    tally.textContent = count(found.length, noun);
    fill(list, found.length ? batched(found, AT_ONCE, "ul.grid", item) : empty(`No ${noun} has those words`));
  }

  function oninput() {
    note(withQuery(location.pathname, { q: filter.value, order: order.selectedIndex ? order.value : null }));
    show();
  }

  show();
  return [h("div.toolbar", { oninput }, field("Filter", filter), field("Order", order), tally), list];
}
