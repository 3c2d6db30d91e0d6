// How two people are connected: chains of co-authors as a graph, and the papers behind each link.

import { chainGraph } from "../charts/chains.js";
import { at, withQuery } from "../lib/addresses.js";
import { get } from "../lib/api.js";
import { fill, h, joined } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { go, note, setTitle } from "../lib/router.js";
import { field, form } from "../parts/forms.js";
import { page, pageHead, panel } from "../parts/frames.js";
import { paperList } from "../parts/papers.js";
import { personRow } from "../parts/people.js";
import { personPicker } from "../parts/pickers.js";
import { empty, later, notice } from "../parts/states.js";
import { unlessEmpty } from "../parts/welcome.js";

const CHAINS = 8;

const steps = ({ people, hops }) =>
  h(
    "ol.chain",
    people.map((person, place) =>
      h(
        "li",
        personRow(person),
        hops[place] &&
          h(
            "div.hop",
            h("p.label", `${count(hops[place].shared_papers, "paper")} together`),
            paperList(hops[place].papers.slice(0, 2)),
          ),
      ),
    ),
  );

async function chains(from, to, first) {
  const { items, notice: remark } = await get("/associations", { source: from, target: to, limit: CHAINS });
  if (!items.length) return empty("No connection found", remark);
  let chosen = items[first - 1] ?? items[0];
  const [graph, detail] = [chainGraph(items, () => chosen), h("div", steps(chosen))];

  function choose(chain, place) {
    chosen = chain;
    graph.redraw();
    fill(detail, steps(chain));
    note(withQuery("/connections", { from, to, chain: place ? place + 1 : null }));
  }

  const option = (chain, place) => {
    const between = chain.people.slice(1, -1).map(({ name }) => name);
    return h(
      "label.choice",
      h("input", { type: "radio", name: "chain", checked: chain === chosen, onchange: () => choose(chain, place) }),
      h(
        "span",
        h("span.name", between.length ? ["Through ", joined(between, ", ")] : "Directly"),
        h("span.small", count(chain.hops.length, "step")),
      ),
    );
  };
  const choices = h("div.choices", { role: "radiogroup", "aria-label": "Chains" }, items.map(option));
  return [
    notice(remark),
    h("div.panel", graph),
    h(
      "div.columns.reversed",
      panel("Chains", choices, { note: "Those along which interests change least come first" }),
      panel("Step by step", detail),
    ),
  ];
}

export default unlessEmpty(async ({ query, signal }) => {
  const [from, to] = await Promise.all(
    ["from", "to"].map((side) => query.get(side) && get(at`/people/${query.get(side)}`, {}, { signal })),
  );
  const pickers = [personPicker("from", from), personPicker("to", to)];

  async function submit() {
    const people = await Promise.all(pickers.map(async (picker) => get(at`/people/${await picker.person()}`)));
    await go(withQuery("/connections", { from: people[0].id, to: people[1].id }), { isQuiet: true });
  }

  const head = pageHead(
    "Connections",
    "How are two people linked, through the papers that they and their co-authors wrote?",
  );
  if (from && to) setTitle(`${from.name} and ${to.name}`, "Connections");
  return page(
    head,
    h("div.panel.inline", form({ label: "Connect", submit }, field("From", pickers[0]), field("To", pickers[1]))),
    from && to
      ? later(() => chains(from.id, to.id, Number(query.get("chain"))), 4)
      : empty("Pick two people", "Their chains of co-authors are drawn here, with the papers behind each link."),
  );
});
