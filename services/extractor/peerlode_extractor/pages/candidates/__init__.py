"""The values that a property might have on a page, each with the features by which the second stage judges it."""

from collections import Counter, defaultdict

from peerlode_extractor.pages.candidates import addresses, contacts, degrees, interests, photos, posts
from peerlode_extractor.pages.candidates.candidate import Candidate
from peerlode_extractor.pages.page import LEVELS
from peerlode_extractor.pages.tagging import Tagged

MOST = 14  # of a property's candidates go to the second stage


def family_of(prop: str) -> str:
    """The three degrees share their judges, as do the two numbers."""
    level, _, part = prop.partition("_")
    return part if level in LEVELS else "phone" if prop == "fax" else prop


def candidates_of(tagged: Tagged) -> dict[str, list[Candidate]]:
    by_property = defaultdict(list)
    for module in posts, degrees, contacts, addresses, photos, interests:
        for candidate in module.candidates(tagged):
            by_property[candidate.prop].append(candidate)
    return {prop: _compared(rivals) for prop, rivals in by_property.items()}


def _compared(rivals: list[Candidate]) -> list[Candidate]:
    """The most promising, each with how it stands against the others."""
    if rivals[0].prop != "photo":  # of a page in two scripts, take the one that publication records use
        latin = [candidate for candidate in rivals if candidate.features.get("latin", 1)]
        rivals = latin if any(candidate.rule > 0.5 for candidate in latin) else rivals
    repeats = Counter(candidate.text.lower() for candidate in rivals)
    ranked = sorted(rivals, key=lambda candidate: -candidate.rule - candidate.features.get("crf", 0))[:MOST]
    best_rule = max(candidate.rule for candidate in ranked)
    best_crf = max(candidate.features.get("crf", 0) for candidate in ranked)
    places = sorted({candidate.line for candidate in ranked})
    for rank, candidate in enumerate(ranked):
        same = [other for other in ranked if other.text.lower() == candidate.text.lower()]
        candidate.features |= {
            "rule": candidate.rule,
            "rule_behind": best_rule - candidate.rule,
            "crf_behind": best_crf - candidate.features.get("crf", 0),
            "rank": rank,
            "order": places.index(candidate.line),
            "rivals": len(repeats),
            "repeats": repeats[candidate.text.lower()],
            "text_rank": ranked.index(same[0]),
            "text_rule": max(other.rule for other in same),
        }
    return ranked
