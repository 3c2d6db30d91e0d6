// A place to drop files, which is a file input too.

import { button, fill, h } from "../lib/dom.js";

/** Without `onFiles`, it keeps its files for the form that it is in. */
export function dropzone(label, hint, { onFiles, ...attributes } = {}) {
  const input = h("input", { type: "file", "aria-label": label, ...attributes, onchange: changed });
  const chosen = h("span.chosen");
  const zone = h("div.dropzone", input, h("span.name", label), h("span.small", hint), chosen);

  function changed() {
    const files = [...input.files];
    if (onFiles) {
      input.value = "";
      return onFiles(files);
    }
    const clear = () => {
      input.value = "";
      changed();
      input.focus();
    };
    zone.classList.toggle("filled", files.length > 0);
    fill(chosen, files.length > 0 && [files.map(({ name }) => name).join(", "), button("Remove", clear, "small")]);
  }

  zone.addEventListener("dragover", () => zone.classList.add("over"));
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    if (!dataTransfer.files.length) return;
    input.files = dataTransfer.files;
    changed();
  });
  return zone;
}
