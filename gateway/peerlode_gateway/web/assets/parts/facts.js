// Facts from homepages and edits, as text and as safe links.

import { external, h } from "../lib/dom.js";

const DEGREES = { phd: "PhD", ms: "Master's", bs: "Bachelor's" };
const DEGREE_PARTS = { university: "university", major: "subject", date: "date" };

export const FIELD_NAMES = {
  position: "Position",
  affiliation: "Affiliation",
  interests: "Interests",
  homepage: "Homepage",
  photo: "Photo",
  email: "E-mail",
  phone: "Phone",
  fax: "Fax",
  address: "Address",
  ...Object.fromEntries(
    Object.entries(DEGREES).flatMap(([level, degree]) =>
      Object.entries(DEGREE_PARTS).map(([part, name]) => [`${level}_${part}`, `${degree} ${name}`]),
    ),
  ),
};
export const CONTACT_FIELDS = ["email", "phone", "fax", "address"];

export const valuesOf = (facts, field) => facts.filter((fact) => fact.field === field).map(({ value }) => value);

export const hostOf = (address) => (URL.canParse(address) && new URL(address).host) || address;

function shown(field, values) {
  const [value] = values;
  if (!value) return null;
  if (field === "homepage") return external(value);
  if (field === "photo") return external(value, `On ${hostOf(value)}`); // showing it would tell that host who looks
  if (field === "email") return h("a", { href: `mailto:${encodeURIComponent(value).replace("%40", "@")}` }, value);
  return values.join(", ");
}

/** Pairs of name and value, with a degree's parts on one line. */
export function factRows(facts) {
  const single = Object.keys(FIELD_NAMES).filter((field) => !field.includes("_"));
  const degree = (level) =>
    ["major", "university", "date"].flatMap((part) => valuesOf(facts, `${level}_${part}`)).join(", ");
  return [
    ...single.map((field) => [FIELD_NAMES[field], shown(field, valuesOf(facts, field))]),
    ...Object.entries(DEGREES).map(([level, name]) => [name, degree(level)]),
  ];
}
