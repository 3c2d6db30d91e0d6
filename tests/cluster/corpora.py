"""Made-up papers, enough of them for an import to be caught in the middle."""

import json
import random
from pathlib import Path

_EXAMPLE = [json.loads(line) for line in (Path(__file__).parents[2] / "examples/papers.jsonl").open(encoding="utf-8")]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def word(chance, syllables=4):
    return "".join(chance.choices(_SYLLABLES, k=syllables))


def papers(batch, count):
    """Each is written like one of the example's, by people of its field. `batch` is a word that only these have."""
    chance = random.Random(batch)
    venues = sorted({paper["venue"] for paper in _EXAMPLE})
    words = {
        venue: [w for p in _EXAMPLE if p["venue"] == venue for w in f"{p['title']} {p.get('abstract', '')}".split()]
        for venue in venues
    }
    people = [
        {"id": f"{batch}-{number}", "name": f"{word(chance, 3).title()} {word(chance).title()}"}
        for number in range(max(count // 4, 3 * len(venues)))
    ]
    for number in range(count):
        field = number % len(venues)
        own = words[venues[field]]
        yield {
            "id": f"{batch}/{number}",
            "title": " ".join([*chance.sample(own, chance.randint(4, 9)), word(chance), batch]),
            "abstract": " ".join(chance.choices(own, k=chance.randint(60, 200))),
            "year": chance.randint(2005, 2026),
            "venue": venues[field],
            "authors": chance.sample(people[field :: len(venues)], chance.randint(1, 3)),
        }


def as_file(records):
    return "\n".join(map(json.dumps, records)).encode()
