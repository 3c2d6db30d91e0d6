// The dialogs that correct who a person is.

import { at } from "../lib/addresses.js";
import { ApiError, get } from "../lib/api.js";
import { button, fill, h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { go, refresh } from "../lib/router.js";
import { can } from "../lib/session.js";
import { combobox } from "../parts/combobox.js";
import { correct } from "../parts/corrections.js";
import { checkbox, dialog, field, select } from "../parts/forms.js";
import { paperFacts, paperList } from "../parts/papers.js";
import { personPicker } from "../parts/pickers.js";
import { later, notice } from "../parts/states.js";

function rename({ id, name }) {
  const submit = (data) =>
    correct({ kind: "rename", person: id, name: data.get("name"), hide_former: data.has("hide") }, "Renamed.", refresh);
  dialog(
    `Rename ${name}`,
    { label: "Rename", submit },
    field("Name", h("input", { type: "text", name: "name", value: name, required: true })),
    checkbox("Hide the former name everywhere, on papers too", { name: "hide" }),
  );
}

function merge({ id, name }) {
  const preview = h("div");
  const papersOf = async (other) => paperList((await get(at`/people/${other.id}/papers`, { limit: 4 })).items);
  const picker = personPicker("other", null, (other) =>
    fill(preview, other && [h("p.label", "Some of their papers"), later(() => papersOf(other), 1)]),
  );
  const submit = async () => correct({ kind: "merge", person: id, other: await picker.person() }, "Merged.", refresh);
  dialog(
    `Merge another profile into ${name}`,
    { label: "Merge", submit },
    field("The other profile", picker, "Its papers move here, and its links lead here."),
    preview,
  );
}

function claim({ id, name }) {
  let paper = null;
  const which = h("div");
  async function suggest(q, signal) {
    const { items } = await get("/search/papers", { q, limit: 6 }, { signal });
    return items.map(({ paper }) => ({
      paper,
      text: paper.title,
      content: h("span", h("span.name", paper.title), h("span.small", paperFacts(paper))),
    }));
  }
  async function authors() {
    const options = (await get(at`/papers/${paper.id}`)).authors.map(({ position, name }) => [position, name]);
    return field("Which author", select("position", [["", "The one with this person's name"], ...options]));
  }
  const picker = combobox({ name: "paper", required: true }, suggest, (option) => {
    paper = option.paper;
    fill(which, later(authors, 1));
  });
  picker.addEventListener("input", () => fill(which, (paper = null)));
  const submit = (data) => {
    const position = data.get("position") ? Number(data.get("position")) : null;
    return correct(
      { kind: "claim", person: id, paper: paper?.id ?? data.get("paper").trim(), position },
      "The paper is added.",
      refresh,
    );
  };
  dialog(
    `Add a paper to ${name}`,
    { label: "Add", submit },
    field("The paper", picker, "Type its title and pick it, or give its DOI. It must be in the network."),
    which,
  );
}

function erase({ id, name }) {
  function submit(data) {
    if (data.get("name").trim() !== name) throw new ApiError(400, "That is not the name.");
    return correct({ kind: "erase", person: id }, "The person is erased.", () => go("/", { replace: true }));
  }
  dialog(
    `Erase ${name}`,
    { label: "Erase for good", kind: "danger", submit },
    notice(
      "This cannot be undone. The papers stay, without this author, and later imports do not bring the person back.",
      "bad",
    ),
    field("Type the name to confirm", h("input", { type: "text", name: "name", required: true, autocomplete: "off" })),
  );
}

export const correctionButtons = (profile) => [
  button("Rename", () => rename(profile), "small"),
  button("Merge", () => merge(profile), "small"),
  button("Add a paper", () => claim(profile), "small"),
  can("admin") && button("Erase", () => erase(profile), "small risky"),
];

export const disown = ({ id }, paper) =>
  correct({ kind: "disown", person: id, paper: paper.id }, "The paper is taken off this profile.", refresh);

export const split = ({ id }, papers) =>
  correct(
    { kind: "split", person: id, papers },
    `Another person now has ${count(papers.length, "paper")} of this profile.`,
    refresh,
  );
