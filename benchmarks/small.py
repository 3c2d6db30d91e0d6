"""The small end:  python -m benchmarks.small DATA

Targets: `--help` in 0.2 s; a BibTeX file of 200 entries to its first answer in 10 s, once the kernels are compiled.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.acl import read_papers, sample
from benchmarks.command import output_of, seconds_of

ENTRIES = 200


def _entry(paper: dict) -> str:
    fields = {name: paper[name] for name in ("title", "abstract", "year") if name in paper}
    fields |= {"booktitle": paper["venue"], "author": " and ".join(author["name"] for author in paper["authors"])}
    plain = str.maketrans("", "", "{}\\")
    lines = (f"  {name} = {{{str(value).translate(plain)}}},\n" for name, value in fields.items())
    return f"@inproceedings{{{paper['id']},\n{''.join(lines)}}}\n"


def first_answer(folder: Path, file: Path) -> None:
    output_of(folder, "import", file)
    assert output_of(folder, "experts", "machine translation", "--format", "csv").count("\n") > 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        (file := scratch / "papers.bib").write_text(
            "".join(map(_entry, sample(read_papers(Path(sys.argv[1])), ENTRIES)))
        )
        print("--help:", median(seconds_of(output_of, scratch, "--help") for _ in range(11)), "s")
        _, *later = (seconds_of(first_answer, scratch / str(run), file) for run in range(4))
        print(f"{ENTRIES} entries to the first answer:", median(later), "s")
