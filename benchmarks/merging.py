"""One paper from two sources, and undoing an import:  python -m benchmarks.merging DATA [--papers N]

The ACL corpus's oldest papers, among which titles repeat most, are imported as they are, and then as another source
would give them: shuffled, under other ids, with no DOI, titles in capitals, and initials for given names.
"""

import argparse
import gzip
import json
import random
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks.command import output_of, serving


def elsewhere(paper: dict) -> dict:
    names = (author["name"].rpartition(" ") for author in paper["authors"])
    authors = [f"{family}, {given[0]}." if given else family for given, _, family in names]
    facts = {key: paper[key] for key in ("year", "venue") if key in paper}
    return {"id": f"x-{paper['id']}", "title": paper["title"].upper(), "authors": authors, **facts}


def source_ids(url: str) -> list[list[str]]:
    found, cursor = [], ""
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
        while cursor is not None:
            page = http.get("/v1/papers", params={"limit": 1000, "cursor": cursor}).raise_for_status().json()
            found += [[key["value"] for key in paper["source_ids"]] for paper in page["items"]]
            cursor = page["next_cursor"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--papers", type=int, default=10_000)
    arguments = parser.parse_args()
    with gzip.open(arguments.data / "corpora/acl/papers.jsonl.gz") as lines:
        papers = sorted(map(json.loads, lines), key=lambda paper: paper.get("year", 0))[: arguments.papers]
    with tempfile.TemporaryDirectory() as name:
        data, first, second = (Path(name, part) for part in ("data", "first.jsonl", "second.jsonl"))
        first.write_text("\n".join(map(json.dumps, papers)))
        second.write_text("\n".join(map(json.dumps, map(elsewhere, random.Random(0).sample(papers, len(papers))))))

        def timed(*command: object) -> float:
            began = time.perf_counter()
            output_of(data, *command)
            return round(time.perf_counter() - began, 1)

        with serving(data, encoder="none", max_sweeps=1, topics=2) as url:
            seconds = {"first import": timed("import", first)}
            before = source_ids(url)
            seconds["second import"] = timed("import", second, "--source", "other")
            merged = [keys for keys in source_ids(url) if len(keys) > 1]
            seconds["undo"] = timed("undo", "pl-i2")
            is_restored = source_ids(url) == before
    right = sum(keys[1:] == [f"x-{keys[0]}"] for keys in merged)
    print(f"papers from the first source: {len(before):,} (target {len(papers):,})")
    print(f"merged with their copy: {right:,} of {sum(bool(paper['authors']) for paper in papers):,} that have authors")
    print(f"merged with another paper's copy: {len(merged) - right:,}")
    print(f"as before after the undoing: {is_restored} (target True)")
    print(f"seconds: {json.dumps(seconds)}")


if __name__ == "__main__":
    main()
