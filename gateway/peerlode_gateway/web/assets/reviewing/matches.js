// A reviewer for a manuscript: how close, whether free of conflicts, and why.

import { h, joined } from "../lib/dom.js";
import { fold } from "../parts/forms.js";
import { badge } from "../parts/frames.js";
import { paperLine, paperList } from "../parts/papers.js";
import { personFacts, personLink, personRow } from "../parts/people.js";
import { notice } from "../parts/states.js";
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

export const matchRow = (match) =>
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
  const candidate = (person) => [personLink(person), " (", joined([person.id, personFacts(person)], " · "), ")"];
  const item = (party) =>
    h(
      "li",
      h("strong", personOf(party).name),
      party.state === "unknown"
        ? " is not in the network."
        : [
            " may be ",
            joined(
              party.candidates.map((one) => h("span", candidate(one))),
              " or ",
            ),
            ".",
          ],
    );
  const lost = parties.filter(({ state }) => state !== "found");
  return lost.length > 0 && h("div.notice.warn", h("p", heading), h("ul.evidence", lost.map(item)));
}

export const remarks = (notices) => [...new Set(notices)].map((text) => notice(text));

export const rules = (result) =>
  result.rules.length > 0 &&
  fold(
    "The rules that were applied",
    h(
      "ul.evidence",
      result.rules.map((rule) => h("li", rule)),
    ),
  );
