// How far a job has come.

import { h } from "../lib/dom.js";
import { capital, percent } from "../lib/format.js";

/** Its `show` takes a job, or anything with a `stage` and a `progress`. */
export function progress(job, ...actions) {
  const [stage, share, bar] = [
    h("span", { role: "status" }),
    h("span.small"),
    h("progress", { "aria-label": "Progress" }),
  ];
  const element = h("div.progress", h("div", h("p", stage, share), bar), actions);
  element.show = ({ stage: name, state, progress: done }) => {
    const text = capital(state === "queued" ? "waiting its turn" : name || "finishing");
    if (stage.textContent !== text) stage.textContent = text;
    share.textContent = done > 0 ? percent(done) : "";
    if (done > 0) bar.value = done;
    else bar.removeAttribute("value");
  };
  element.show(job);
  return element;
}
