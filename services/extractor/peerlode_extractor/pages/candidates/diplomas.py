"""Where a page names a degree, and whether it is the person's own, and finished."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from peerlode_extractor.pages.candidates.candidate import place_of
from peerlode_extractor.pages.lexicon import word_set
from peerlode_extractor.pages.mentions import Mention
from peerlode_extractor.pages.page import LEVELS
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE

_STUDENTS = (
    r"ph\.? ?d|dphil|(?<![-t])\b(?<!-)doctoral",
    r"master|m\.? ?(?:sc?|phil|eng|tech)\b",
    r"undergrad|bachelor|b\.? ?(?:sc?|tech)\b",
)
_GLUE = re.compile(r"(?:[,&/t|]|\(?[YA]\)?|w(?!w{2})|[PMB]|[()])*")
_NOT_DEGREES = word_set(
    "students candidates program programs programme programmes position positions fellowship fellowships scholarship "
    "advisor advisors adviser supervisor supervisors graduates alumni course courses level applicants theses committee "
    "award forum symposium consortium intern internship opening openings projects word windows"
)
_UNFINISHED = {
    "expected",
    "pursuing",
    "tentative",
    "ongoing",
    "anticipated",
    "progress",
    "towards",
    "toward",
    "candidate",
}


class Degree(NamedTuple):
    at: int
    level: str
    is_student: bool  # named as in "I was a PhD student at"


def degrees_in(reading: Reading) -> Iterator[Degree]:
    for match in re.finditer("[PMBJ]", reading.codes):
        at = match.start()
        if (match[0] == "J" and not _studies(reading.tokens[at].text)) or reading.is_about_another(at):
            continue
        if match[0] != "J":
            if _NOT_DEGREES.isdisjoint(reading.words(at + 1, at + 2)) or reading.code(at + 1, at) == "$":
                yield Degree(at, LEVELS["PMB".index(match[0])], False)
        else:
            yield Degree(at, _studies(reading.tokens[at].text), True)


@lru_cache(maxsize=1 << 12)
def _studies(job: str) -> str:
    found = (level for level, form in zip(LEVELS, _STUDENTS, strict=True) if re.search(form, job.lower()))
    return "" if "post" in job.lower() else next(found, "")


def groups_of(reading: Reading, degrees: list[Degree]) -> list[list[Degree]]:
    """Degrees that are named together: "the B.S. and M.S. degrees"."""
    groups: list[list[Degree]] = []
    for degree in degrees:
        last = groups[-1][-1].at if groups else 0
        between = reading.codes[last + 1 : degree.at]
        if (
            groups
            and reading.line_at[last] == reading.line_at[degree.at]
            and _GLUE.fullmatch(between[:12] + "#" * (len(between) > 11))
        ):
            groups[-1].append(degree)
        else:
            groups.append([degree])
    return groups


def _now_studied(reading: Reading) -> set[str]:
    """The degrees that the page's opening says the person is studying for."""
    return {
        _studies(reading.tokens[at].text)
        for at in (job.start() for job in re.finditer("J", reading.codes[:600]))
        if reading.section(at) in ("top", "about")
        and (reading.cues[at] == "present" or (not reading.cues[at] and reading.after_name(reading.line_at[at]) < 3))
    }


def ownership(
    reading: Reading, degree: Degree, group: list[Degree], chosen: dict[str, dict[Degree, Mention]]
) -> tuple[float, dict[str, float]]:
    """Whether the degree is the person's own, and finished: the rules' score, and its grounds."""
    at, section = degree.at, reading.section(degree.at)
    start, end = reading.sentence(at)
    opening, cue, date = reading.words(start, at), reading.cues[at], chosen["date"].get(degree)
    cue = "earned" if cue == "others" and "earned" in reading.cues[start:at] else cue
    before = reading.codes[start:at]
    is_self = not {"i", "my", "he", "she", "his", "her"}.isdisjoint(opening) or "X" in before[:5]
    is_unfinished = bool(date and date.is_open) or not _UNFINISHED.isdisjoint(
        reading.words(max(start, at - 5), min(end, at + 3))
    )
    is_unfinished |= end - start < 12 and reading.tokens[end - 1].word in ("now", "present", "current")
    is_unfinished |= degree.is_student and cue not in ("past", "earned") and not (date and section == "education")
    is_anothers = (
        bool(re.match(r"[-|n.]{0,2}C{2,4}[,(:-]?$|C{1,3}w", before)) and "X" not in before and "my" not in opening
    )
    is_letters = bool(re.search(r"X[,(]?$", before))  # "Ada Quill, Ph.D."
    still_studies = cue != "earned" and degree.level in _now_studied(reading)
    score = (
        1.0 + 0.5 * (cue == "earned" or section == "education") - 1.6 * is_unfinished - 1.2 * is_anothers - is_letters
    )
    score -= (
        1.3 * (section in ELSEWHERE and not (is_self and cue == "earned"))
        + 2 * (cue in ("seeking", "others"))
        + 1.2 * still_studies
    )
    grounds = {f"degree_{name}": value for name, value in place_of(reading, Span(at, at + 1)).items()}
    return score, grounds | {
        "own": score,
        "self": is_self,
        "unfinished": is_unfinished,
        "anothers": is_anothers,
        "letters": is_letters,
        "student": degree.is_student,
        "still_studies": still_studies,
        "during": not {"during", "before", "prior", "after", "for", "to"}.isdisjoint(opening[-3:]),
        "office": "J" in before[-4:],  # "director of the MSc in"
        "thesis": not {"thesis", "dissertation"}.isdisjoint(reading.words(at + 1, at + 2)),
        "bare": len(reading.tokens[at].text) == 2,
        "group": len(group),
        "in_group": group.index(degree),
        "vague": reading.tokens[at].word.startswith(("dipl", "undergrad", "mba", "laurea")),
        "level": LEVELS.index(degree.level),
        **{f"has_{part}": degree in found for part, found in chosen.items()},
    }
