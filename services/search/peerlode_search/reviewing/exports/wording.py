"""Parts of a result in words."""

from peerlode_core.stubs.common.v1.common_pb2 import PaperSummary, PersonSummary
from peerlode_core.stubs.search.v1.reviews_pb2 import Match, Party, Reason
from peerlode_core.wording import counted


def paper(summary: PaperSummary) -> str:
    facts = ", ".join(str(fact) for fact in (summary.year, summary.source_id or summary.id) if fact)
    return f"{summary.title} ({facts})"


def reason(one: Reason) -> str:
    return f"{one.text}: {paper(one.paper)}" if one.HasField("paper") else one.text


def reasons(match: Match) -> list[str]:
    return list(map(reason, match.reasons))


def evidence(match: Match) -> list[str]:
    return [paper(similar.paper) for similar in match.evidence]


def candidates(party: Party) -> list[str]:
    def candidate(one: PersonSummary) -> str:
        facts = one.id, one.affiliation, counted(one.paper_count, "paper")
        return f"{one.name} ({', '.join(filter(None, facts))})"

    return list(map(candidate, party.candidates))
