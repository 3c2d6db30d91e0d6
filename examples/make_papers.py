"""Writes papers.jsonl, the example corpus. Its people, places, venues and papers are all made up."""

import json
import random
from pathlib import Path

FIELDS = {
    "Journal of Reef Studies": (
        "Port Arlen Marine Institute",
        ["Marisol Quenneville", "Tobiah Okonkwo-Reyes", "Ingrid Solvane", "Wei Lin", "Kalani Thorsby"],
        [
            "coral bleaching",
            "reef recovery",
            "larval dispersal",
            "ocean warming",
            "coral symbionts",
            "reef fish grazing",
        ],
        ["marine heatwaves", "tropical lagoons", "protected atolls", "turbid coastal waters"],
    ),
    "Workshop on Language Engines": (
        "University of Tarnmouth",
        ["Oriane Vasquell", "Dmitri Halloway", "Wei Lin", "Zoë Brandvold", "Femi Adarkwah"],
        [
            "machine translation",
            "word alignment",
            "dependency parsing",
            "language models",
            "speech recognition",
            "subword vocabularies",
        ],
        ["low-resource languages", "multilingual corpora", "spoken dialects", "noisy parallel text"],
    ),
    "Storage Materials Letters": (
        "Keld Valley Polytechnic",
        ["Henrike Stavenow", "Rohan Mistral", "Yusra Belkadi", "Anselm Krøyer", "Noor Pellegrin"],
        [
            "solid electrolytes",
            "lithium dendrites",
            "cathode degradation",
            "battery ageing",
            "sodium anodes",
            "fast charging",
        ],
        ["pouch cells", "grid batteries", "thin-film cells", "electric vehicle packs"],
    ),
    "Annals of Field Epidemiology": (
        "Brisa School of Public Health",
        ["Amara Lindqvane", "Joaquim Terrazo", "Priyanka Voss", "Callum Ndlovane", "Sunniva Achterberg"],
        [
            "malaria transmission",
            "vaccine uptake",
            "outbreak detection",
            "mosquito control",
            "contact tracing",
            "antibiotic resistance",
        ],
        ["rural clinics", "refugee settlements", "household cohorts", "district hospitals"],
    ),
}
TITLES = "{a} and {b} in {c}", "Measuring {a} in {c}", "How {a} can shape {b}", "A model of {a} for {c}"


def main() -> None:
    draw, papers = random.Random(1), {}
    for venue, (place, people, subjects, settings) in FIELDS.items():
        for _ in range(20):
            lead = draw.choices(range(5), (5, 4, 2, 2, 1))[0]
            a = subjects[lead if draw.random() < 0.6 else draw.randrange(6)]
            b, c = draw.choice([subject for subject in subjects if subject != a]), draw.choice(settings)
            title = draw.choice(TITLES).format(a=a, b=b, c=c).capitalize()
            team = [people[lead], *draw.sample([name for name in people if name != people[lead]], draw.randint(1, 2))]
            papers[title] = {
                "title": title,
                "abstract": f"We study {a} in {c}, and relate it to {b}.",
                "year": draw.randint(2016, 2026),
                "venue": venue,
                "authors": [{"name": name, "affiliation": place} for name in team],
            }
    lines = [json.dumps({"id": f"ex-{n}", **paper}, ensure_ascii=False) for n, paper in enumerate(papers.values(), 1)]
    Path(__file__).with_name("papers.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
