"""A result as tables for people."""

from collections.abc import Iterator
from typing import Any

from peerlode import output

BEST_SHOWN = 10  # of a manuscript's affinities


def show(result: Any) -> None:
    if result["task"] == "assignments":
        output.write_table(("manuscript", "reviewer", "score", "verdict", "status"), _seats(result))
        return
    for outcome in result["items"]:
        title = f"{outcome['id']}: {outcome['title']}"[:200].removesuffix(": ")
        if result["task"] == "affinity":
            best = sorted(zip(outcome["scores"], result["reviewers"], strict=True), key=lambda pair: -pair[0])
            rows = ((rank, _who(one), score) for rank, (score, one) in enumerate(best[:BEST_SHOWN], 1))
            output.write_table(("#", "person", "score"), rows, title)
            continue
        matches = (
            (rank, _who(match["reviewer"]), match["score"], _verdict(match), _evidence(match))
            for rank, match in enumerate(outcome["matches"], 1)
        )
        output.write_table(("#", "person", "score", "verdict", "evidence"), matches, title)
        aside = ((_who(match["reviewer"]), match["score"], _verdict(match)) for match in outcome["set_aside"])
        output.write_table(("person", "score", "verdict"), aside, f"Set aside for {outcome['id']}")
    if result["task"] == "affinity" and len(result["reviewers"]) > BEST_SHOWN:
        output.messages.print(f"These are the best {BEST_SHOWN} of each; --format csv gives every score.")


def _seats(result: Any) -> Iterator[tuple[Any, ...]]:
    for outcome in result["items"]:
        paper = f"{outcome['id']}: {outcome['title'][:60]}{'…' * (len(outcome['title']) > 60)}"
        for place, match in enumerate(outcome["matches"] + outcome["alternates"]):
            name = match["reviewer"]["name"] or match["reviewer"]["source_id"]
            yield "" if place else paper, name, match["score"], match["verdict"], match["status"] or "alternate"


def _who(party: Any) -> str:
    lines = party["name"], party["email"] or party["person"] or party["source_id"], party["affiliation"]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def _verdict(match: Any) -> str:
    reasons = (one["text"] + (f": {_paper(one['paper'])}" if one["paper"] else "") for one in match["reasons"])
    return "\n• ".join([match["verdict"], *reasons]) + "\n"


def _evidence(match: Any) -> str:
    covers = [f"covers {', '.join(match['fields'])}"] if match["fields"] else []
    return "\n".join(covers + [f"• {_paper(similar['paper'])}" for similar in match["evidence"]]) + "\n"


def _paper(paper: Any) -> str:
    return str(paper["title"]) + f" ({paper['year']})" * bool(paper["year"])
