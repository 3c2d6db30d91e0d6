// A reviewer for a manuscript: how close, whether free of conflicts, and why.

import { h, joined } from "../lib/dom.js";
import { fold } from "../parts/forms.js";
import { badge } from "../parts/frames.js";
import { paperLine, paperList } from "../parts/papers.js";
import { personFacts, personLink, personRow } from "../parts/people.js";
import { meter } from "../parts/subjects.js";

const VERDICTS = {
  clear: ["No conflict", "good"],
  conflict: ["Conflict", "bad"],
  "could not check": ["Could not check", "warn"],
};

export const personOf = ({ person, name, email, source_id, affiliation }) => ({
  id: person,
  name: name ?? email ?? source_id ?? affiliation ?? "",
  affiliation,
});

export const verdict = (match) => badge(...VERDICTS[match.verdict]);

const matchRow = (match) =>
  h(
    "li.match",
    personRow(personOf(match.reviewer)),
    h(
      "div.measure",
      verdict(match),
      h("span.score", h("span.small", `Match ${match.score.toFixed(2)}`), meter(match.score)),
    ),
    h(
      "div.grounds",
      match.fields.length > 0 &&
        h(
          "p.covers",
          h("span.label", "Covers"),
          match.fields.map((field) => badge(field)),
        ),
      match.reasons.length > 0 &&
        h(
          "ul.reasons",
          { class: VERDICTS[match.verdict][1] },
          match.reasons.map(({ text, paper }) => h("li", text, paper && [": ", paperLine(paper)])),
        ),
      match.verdict !== "conflict" && paperList(match.evidence.map(({ paper }) => paper)),
    ),
  );

export const matchList = (matches) => h("ol.matches", matches.map(matchRow));

/** Those whom the network does not know, or cannot tell from a namesake. */
export function unidentified(parties, heading) {
  const candidate = (person) =>
    h("li", personLink(person), " ", h("span.small", joined([person.id, personFacts(person)], " · ")));
  const item = (party) =>
    h(
      "li",
      h("strong", personOf(party).name),
      party.state === "unknown"
        ? " is not in the network."
        : [" could be several people.", fold("Who they might be", h("ul", party.candidates.map(candidate)))],
    );
  const lost = parties.filter(({ state }) => state !== "found");
  return (
    lost.length > 0 &&
    fold(
      `${heading} (${lost.length})`,
      h("ul.evidence", lost.map(item)),
      h("p.small", "An institution, an ORCID or an id settles who is meant."),
    )
  );
}

/** All that a chair should know before trusting a result, in one place. */
export const remarks = (notices, ...folds) =>
  (notices.length > 0 || folds.some(Boolean)) &&
  h(
    "div.notice.warn.remarks",
    h(
      "ul.evidence",
      [...new Set(notices)].map((text) => h("li", text)),
    ),
    folds,
  );

export const rules = (result) =>
  result.rules.length > 0 &&
  fold(
    "The rules that were applied",
    h(
      "ul.evidence",
      result.rules.map((rule) => h("li", rule)),
    ),
  );
