// What is known of a person beyond their papers, where it is from, and editing it.

import { at } from "../lib/addresses.js";
import { change, get } from "../lib/api.js";
import { button, external, h, joined } from "../lib/dom.js";
import { refresh } from "../lib/router.js";
import { can } from "../lib/session.js";
import { exporter, toast } from "../parts/actions.js";
import { CONTACT_FIELDS, factRows, FIELD_NAMES, hostOf, valuesOf } from "../parts/facts.js";
import { dialog, field, select } from "../parts/forms.js";
import { facts, panel } from "../parts/frames.js";
import { later } from "../parts/states.js";

const IDS_SHOWN = 4;

function edit(profile, known) {
  const save = async (fields) => {
    await change(at`/people/${profile.id}/edits`, fields);
    await refresh();
  };
  const fields = Object.entries(FIELD_NAMES).filter(([name]) => can("contact") || !CONTACT_FIELDS.includes(name));
  const [which, value] = [select("field", fields), h("input", { type: "text", name: "value" })];
  const showValue = () => (value.value = valuesOf(known.facts, which.value).join("; "));
  which.addEventListener("change", showValue);
  showValue();

  async function submit() {
    const name = which.value;
    const values = (name === "interests" ? value.value.split(";") : [value.value])
      .map((one) => one.trim())
      .filter(Boolean);
    const edited = valuesOf(
      known.facts.filter(({ origin }) => origin === "edit"),
      name,
    );
    const before = edited.length
      ? { action: "set", values: edited }
      : { action: known.cleared.includes(name) ? "clear" : "revert" };
    await save({ field: name, action: values.length ? "set" : "clear", values });
    toast("Saved.", { undo: () => save({ field: name, ...before }).then(() => toast("Undone.")) });
  }

  const hint =
    "It holds whatever a homepage says later. Leave it empty to show nothing. Part interests with semicolons.";
  dialog(
    `Edit the profile of ${profile.name}`,
    { label: "Save", submit },
    field("Detail", which),
    field("Value", value, hint),
  );
}

async function details(profile) {
  const known = await get(at`/people/${profile.id}/facts`);
  const sources = [
    ...new Set(known.facts.filter(({ origin, source }) => origin === "page" && source).map(({ source }) => source)),
  ];
  const ids = [profile.id, ...profile.source_ids.slice(0, IDS_SHOWN).map(({ value }) => value)];
  return [
    facts([
      ...factRows(known.facts),
      ["Also written as", profile.other_names.join("; ")],
      [
        "Identifiers",
        joined(
          ids.map((id) => h("code", id)),
          " ",
        ),
      ],
    ]),
    sources.length > 0 &&
      h(
        "p.small",
        "Read from ",
        joined(
          sources.map((source) => external(source, hostOf(source))),
          ", ",
        ),
      ),
    h(
      "div.actions",
      can("write") && button("Edit details", () => edit(profile, known), "small"),
      exporter("vCard", "/exports/profiles", { person: profile.id, format: "vcard" }),
      exporter("FOAF", "/exports/profiles", { person: profile.id, format: "turtle" }),
    ),
  ];
}

export const profilePanel = (profile) =>
  panel(
    "Profile",
    later(() => details(profile), 2),
  );
