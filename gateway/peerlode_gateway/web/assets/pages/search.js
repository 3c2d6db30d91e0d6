// Experts, papers or venues for a query. Everything that shapes the answer is in the address.

import { searchAddress } from "../lib/addresses.js";
import { h } from "../lib/dom.js";
import { shortened } from "../lib/format.js";
import { go, setTitle } from "../lib/router.js";
import { exporter } from "../parts/actions.js";
import { field, form, select, whole } from "../parts/forms.js";
import { page, tabs } from "../parts/frames.js";
import { expertHit, paperHit, venueHit } from "../parts/hits.js";
import { paged } from "../parts/lists.js";
import { marker } from "../parts/papers.js";
import { searchBox, venuePicker } from "../parts/pickers.js";
import { empty } from "../parts/states.js";
import { unlessEmpty } from "../parts/welcome.js";

const EXPORTED = 100;
const LONGEST_MARKED = 200; // a pasted abstract would mark every word
const FILTERS = ["year_from", "year_to", "venue", "institution", "model"];
const KINDS = {
  experts: { name: "Experts", path: "/experts", hit: expertHit, exports: [["CSV", "/exports/people", {}]] },
  papers: {
    name: "Papers",
    path: "/search/papers",
    hit: paperHit,
    exports: [
      ["BibTeX", "/exports/papers", { format: "bibtex" }],
      ["CSV", "/exports/papers", { format: "csv" }],
    ],
  },
  venues: { name: "Venues", path: "/search/venues", hit: venueHit, exports: [] },
};

const modelsOf = ({ models, wikipedia }) => [
  ["", "All evidence"],
  ["lm", "Words alone"],
  ...models.map(({ kind }) => [kind, `Words and topics (${kind.toUpperCase()})`]),
  ...(wikipedia ? [["efs", "Wikipedia concepts"]] : []),
];

function filterPanel(q, kind, filters, status, downloads) {
  const active = Object.keys(filters).length;
  const year = (name) => whole(name, filters[name], 1, { max: 9999, placeholder: "Any" });
  const submit = (data) => go(searchAddress(q, { kind, ...Object.fromEntries(data) }), { isQuiet: true });
  const clear = active > 0 && h("a", { href: searchAddress(q, { kind }) }, "Clear");
  return h(
    "details.filters",
    { open: matchMedia("(min-width: 900px)").matches },
    h("summary", active ? `Filters (${active})` : "Filters"),
    form(
      { label: "Apply", kind: "", submit, beside: clear },
      h("div.pair", field("From year", year("year_from")), field("To year", year("year_to"))),
      field("Venue", venuePicker("venue", filters.venue)),
      field(
        "Institution",
        h("input", { type: "text", name: "institution", value: filters.institution, placeholder: "Any" }),
      ),
      field("Rank by", select("model", modelsOf(status), filters.model ?? "")),
    ),
    downloads,
  );
}

export default unlessEmpty(({ query, status }) => {
  const q = query.get("q")?.trim() ?? "";
  const kind = Object.hasOwn(KINDS, query.get("kind")) ? query.get("kind") : null;
  const filters = Object.fromEntries(FILTERS.filter((name) => query.get(name)).map((name) => [name, query.get(name)]));
  const { name, path, hit, exports } = KINDS[kind ?? "experts"];
  const mark = marker(q.length > LONGEST_MARKED ? "" : q);
  const links = Object.entries(KINDS).map(([kind, { name }]) => [name, searchAddress(q, { kind, ...filters })]);
  const buttons = exports.map(([label, path, form]) =>
    exporter(label, path, { q, ...filters, ...form, limit: EXPORTED }),
  );
  const downloads =
    q && buttons.length > 0 && h("div.actions.downloads", h("span.small", `Download the best ${EXPORTED}`), buttons);
  const none = ({ notice }) => {
    if (downloads) downloads.hidden = true;
    const unfiltered =
      Object.keys(filters).length > 0 && h("a.button", { href: searchAddress(q, { kind }) }, "Search without filters");
    return empty(`No ${name.toLowerCase()} found`, notice ?? "Try other or fewer words.", unfiltered);
  };
  const results = q
    ? paged(path, { q, ...filters, limit: 10 }, { item: (one) => hit(one, mark), none })
    : empty("What are you looking for?", "Type a subject or a name, or paste an abstract.");
  setTitle(shortened(q, 60), name);
  return page(
    h("h1.unseen", `${name} for ${shortened(q, 60)}`),
    h(
      "div.search",
      searchBox(q, { kind, ...filters }, !q),
      tabs("What to find", links, name),
      filterPanel(q, kind, filters, status, downloads),
      results,
    ),
  );
});
