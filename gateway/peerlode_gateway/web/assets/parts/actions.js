// Buttons that do something on the server, and the messages that follow.

import { download } from "../lib/api.js";
import { button, h } from "../lib/dom.js";

const SHOWN_MS = 8000;

/** A message with an `undo` stays until it is closed or another comes. */
export function toast(text, { undo, isError } = {}) {
  const close = h("button.close", { type: "button", "aria-label": "Dismiss", onclick: () => message.remove() }, "×");
  const message = h("div.toast", { class: isError && "bad" }, h("span", text), undo && action("Undo", undo), close);
  document.getElementById("toasts").replaceChildren(message);
  if (!undo && !isError) setTimeout(() => message.remove(), SHOWN_MS);
}

/** Runs `work` unless the control is at it already. It is not disabled, since that would lose the focus. */
export async function whileBusy(control, work, onError = (error) => toast(error.message, { isError: true })) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") onError(error);
  } finally {
    control.removeAttribute("aria-busy");
  }
}

export function action(label, work, kind) {
  const control = button(label, () => whileBusy(control, work), kind);
  return control;
}

export const exporter = (label, path, query, kind = "small") => action(label, () => download(path, query), kind);
