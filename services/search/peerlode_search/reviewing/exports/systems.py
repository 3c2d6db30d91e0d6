"""The files that conference systems import."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

import orjson

from peerlode_core import tabular
from peerlode_core.errors import ConflictError
from peerlode_core.stubs.search.v1.reviews_pb2 import Match, Result
from peerlode_search.reviewing.calls import listing
from peerlode_search.reviewing.verdicts import CONFLICT

_PLAIN_ID = re.compile(r"[\w-]+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def hotcrp(result: Result) -> Iterator[bytes]:
    _require_emails(result, "HotCRP")
    rows = [(paper, "primary", match.reviewer.email, "") for paper, match in _pairs(result)]
    return tabular.csv_chunks([("paper", "action", "email", "round"), *rows], _cell)


def easychair(result: Result) -> Iterator[bytes]:
    return tabular.csv_chunks(((_user(match), paper) for paper, match in _pairs(result)), _cell)


def cmt(result: Result) -> list[bytes]:
    _require_emails(result, "CMT")
    root = ElementTree.Element("assignments")
    for outcome in result.items:
        submission = ElementTree.SubElement(root, "submission", submissionId=_NOT_XML.sub("", outcome.id))
        for match in _unconflicted(outcome.matches):
            ElementTree.SubElement(submission, "user", email=_NOT_XML.sub("", match.reviewer.email))
    ElementTree.indent(root)
    return [ElementTree.tostring(root, "utf-8", xml_declaration=True), b"\n"]


def openreview(result: Result, kind: str = "matches") -> list[bytes]:
    def user(match: Match) -> dict[str, Any]:
        return {"user": _user(match), "aggregate_score": match.score}

    papers = {outcome.id: list(map(user, _unconflicted(getattr(outcome, kind)))) for outcome in result.items}
    return [orjson.dumps(papers, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)]


def openreview_alternates(result: Result) -> list[bytes]:
    return openreview(result, "alternates")


def openreview_scores(result: Result) -> Iterator[bytes]:
    users = [one.source_id for one in result.reviewers]
    rows = ((o.id, user, round(score, 5)) for o in result.items for user, score in zip(users, o.scores, strict=True))
    return tabular.csv_chunks(rows, _cell)


def _user(match: Match) -> str:
    return match.reviewer.source_id or match.reviewer.person


def _unconflicted(matches: Iterable[Match]) -> Iterator[Match]:
    """These files cannot carry a verdict."""
    return (match for match in matches if match.verdict != CONFLICT)


def _pairs(result: Result) -> Iterator[tuple[str, Match]]:
    return ((outcome.id, match) for outcome in result.items for match in _unconflicted(outcome.matches))


def _require_emails(result: Result, system: str) -> None:
    lacking = {
        match.reviewer.name or match.reviewer.source_id: 0 for _, match in _pairs(result) if not match.reviewer.email
    }
    if lacking:
        raise ConflictError(
            f"{system} knows people by e-mail address, and the pool has none for {listing(list(lacking))}."
        )


def _cell(value: Any) -> Any:
    """An OpenReview id may start with a hyphen, and would be another id with an apostrophe before it."""
    return value if isinstance(value, str) and _PLAIN_ID.fullmatch(value) else tabular.cell(value)
