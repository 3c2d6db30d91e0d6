"""How well printed affiliations are matched, against OpenAlex's own matches to the Research Organization Registry."""

import gzip
import json
import sys
import time
from itertools import combinations
from pathlib import Path

from peerlode_core.institutions import Directory


def labelled(data: Path) -> dict[str, tuple[set[str], set[str]]]:
    """Each printed affiliation's institutions, alone and with those that they are part of."""
    found = {}
    for page in sorted(data.glob("corpora/openalex-biodiversity/*.json.gz")):
        for work in json.loads(gzip.decompress(page.read_bytes()))["results"]:
            for author in work["authorships"]:
                parents = {place["id"]: place.get("lineage", []) for place in author["institutions"]}
                for printed in author.get("affiliations", []):
                    if own := set(printed["institution_ids"]):
                        found[printed["raw_affiliation_string"]] = own, own.union(*(parents.get(i, []) for i in own))
    return found


def main(data: Path) -> None:
    truth, directory, began = labelled(data), Directory[str](), time.process_time()
    for text in truth:
        directory.add(text, text)
    matched = {(text, other) for text in truth for other in directory.find(text) if text < other}
    seconds = time.process_time() - began
    same = {(a, b) for a, b in combinations(sorted(truth), 2) if truth[a][0] & truth[b][0]}
    precision = sum(bool(truth[a][1] & truth[b][1]) for a, b in matched) / len(matched)
    print(f"{len(truth):,} affiliations in {seconds:.2f} s")
    print(f"pairs: precision {precision:.3f}, recall {len(matched & same) / len(same):.3f} of {len(same):,}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
