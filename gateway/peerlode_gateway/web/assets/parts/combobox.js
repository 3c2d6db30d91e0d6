// A text input with suggestions, after the ARIA combobox pattern.

import { fill, h, newId } from "../lib/dom.js";

const PAUSE_MS = 120;

/** `suggest(text, signal)` gives options of `{ content, text, ... }`; `choose` is given the one that is picked. */
export function combobox(attributes, suggest, choose = () => {}) {
  const list = h("ul.options", { role: "listbox", id: newId(), "aria-label": "Suggestions", hidden: true });
  const input = h("input", {
    type: "text",
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
    ...attributes,
  });
  let options = [];
  let active = -1;
  let asking, timer;

  function offer(found) {
    clearTimeout(timer);
    asking?.abort();
    options = found;
    const item = (option) => h("li", { role: "option", id: newId(), onclick: () => pick(option) }, option.content);
    fill(list, options.map(item)).hidden = !options.length;
    input.setAttribute("aria-expanded", String(options.length > 0));
    activate(-1);
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((item, own) => item.setAttribute("aria-selected", String(own === place)));
    if (place < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[place].id);
    list.children[place].scrollIntoView({ block: "nearest" });
  }

  function pick(option) {
    input.value = option.text;
    offer([]);
    choose(option);
  }

  async function ask() {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    const text = input.value.trim();
    const found = text ? await suggest(text, signal).catch(() => []) : []; // typing works without them
    if (!signal.aborted) offer(found);
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    timer = setTimeout(ask, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = options.length + 1; // the last is the input itself
    if (event.isComposing) return;
    if (step && !options.length) ask();
    else if (step) activate(((active + 1 + step + places) % places) - 1);
    else if (event.key === "Enter" && active >= 0) pick(options[active]);
    else if (event.key === "Escape" && options.length) offer([]);
    else return event.key === "Enter" && offer([]);
    event.preventDefault();
  });
  input.addEventListener("blur", () => offer([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps the focus
  return h("div.combobox", input, list);
}
