// Moves between addresses without loading the document again. Going back brings a page back as it was left.

import { fill } from "./dom.js";

const MOST_KEPT = 12;
const kept = new Map(); // by history entry: its content, title and scroll position
let main, render, onShown;
let shown = null;
let leaving = new AbortController();

const newEntry = () => `${Date.now()}.${Math.random()}`;

export function start(element, renderer, listener) {
  [main, render, onShown] = [element, renderer, listener];
  history.scrollRestoration = "manual";
  history.replaceState(newEntry(), "");
  addEventListener("popstate", () => show());
  addEventListener("click", follow);
  addEventListener("changed", forget);
  show({ isQuiet: true });
}

/** With `isQuiet`, the scroll position stays and the focus returns to the control of the same name. */
export function go(address, { replace = false, isQuiet = false } = {}) {
  const isSame = new URL(address, location).href === location.href;
  history[replace || isSame ? "replaceState" : "pushState"](newEntry(), "", address);
  return show({ isQuiet });
}

/** Records the page's state in its address, without drawing it again. */
export const note = (address) => history.replaceState(history.state, "", address);

export function refresh() {
  forget();
  return go(location.href, { isQuiet: true });
}

export function setTitle(...parts) {
  document.title = [...parts.filter(Boolean), "peerlode"].join(" · ");
}

function forget() {
  kept.clear();
  if (shown) shown.isLive = true;
}

function follow(event) {
  const link = event.target.closest?.("a[href]");
  const address = link?.getAttribute("href");
  const isPlainClick = !(event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (address === "#main") {
    event.preventDefault();
    main.focus();
  } else if (address?.startsWith("/") && address !== "/docs" && isPlainClick && !event.defaultPrevented) {
    event.preventDefault();
    go(address);
  }
}

async function show({ isQuiet = false } = {}) {
  if (shown && !shown.isLive) {
    kept.set(shown.entry, { ...shown, title: document.title, top: scrollY });
    if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  }
  shown = null;
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [url, entry, focused] = [new URL(location), history.state, document.activeElement?.name];
  main.setAttribute("aria-busy", "true");
  setTitle();
  const page = kept.get(entry) ?? (await render(url, signal));
  if (signal.aborted) return;
  shown = { ...page, entry };
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(main, page.content).removeAttribute("aria-busy");
  if (page.title) document.title = page.title;
  onShown(url);
  if (isQuiet) {
    main.querySelector(focused ? `[name="${CSS.escape(focused)}"]` : "[autofocus]")?.focus({ preventScroll: true });
  } else {
    scrollTo(0, page.top ?? 0);
    main.focus({ preventScroll: true });
  }
}
