// Labelled fields, forms that report their own errors, and dialogs.

import { button, fill, h, newId } from "../lib/dom.js";
import { whileBusy } from "./actions.js";
import { notice } from "./states.js";

/** `control` is an input, or an element that holds one. */
export function field(label, control, hint) {
  const input = control.querySelector("input") ?? control;
  const help = hint && h("p.hint", { id: newId() }, hint);
  input.id = newId();
  if (help) input.setAttribute("aria-describedby", help.id);
  return h("div.field", h("label", { for: input.id }, label), control, help);
}

export const select = (name, options, chosen) =>
  h(
    "select",
    { name },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

export const checkbox = (label, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), h("span", label));

export const whole = (name, value, min = 0, more = {}) => h("input", { type: "number", name, value, min, ...more });

/** `submit` is given the form's data. What it throws is shown in the form. */
export function form({ label, submit, kind = "primary", beside }, ...fields) {
  const sender = h("button.button", { class: kind }, label);
  const error = h("div", { role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    fill(error);
    whileBusy(
      sender,
      () => submit(new FormData(element)),
      ({ message }) => fill(error, notice(message, "bad")),
    );
  };
  const element = h("form.stack", { onsubmit }, fields, error, h("div.actions", sender, beside));
  return element;
}

/** A form above the page. It closes once `submit` has succeeded. */
export function dialog(title, { submit, ...options }, ...fields) {
  const heading = h("h2", { id: newId() }, title);
  const finish = async (data) => {
    await submit(data);
    element.close();
  };
  const content = form({ ...options, submit: finish, beside: button("Cancel", () => element.close()) }, fields);
  const element = h("dialog", { "aria-labelledby": heading.id, onclose: () => element.remove() }, heading, content);
  document.body.append(element);
  element.showModal();
}

export const fold = (summary, ...content) => h("details.fold", h("summary", summary), h("div.stack", content));
