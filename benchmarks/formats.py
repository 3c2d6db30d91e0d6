"""How fast `convert` streams each format, and in how much memory.

Each file repeats the records of real exports until it has the wanted size. DBLP's, EndNote's and MEDLINE's are ACL
Anthology papers in those layouts.
"""

import argparse
import gzip
import io
import json
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from html.entities import codepoint2name
from pathlib import Path
from typing import NamedTuple

from benchmarks.command import PEERLODE

TARGET_RATE, TARGET_MB = 20_000, 300
TARGETED = "DBLP XML", "JSON Lines"
DBLP_HEAD = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<!DOCTYPE dblp SYSTEM "dblp.dtd">\n<dblp>\n'
# Peers parse alone: they check nothing, match nothing to authors and write nothing.
RISPY = "import rispy, sys; rispy.load(open(sys.argv[1], encoding='utf-8'))"
BIBTEXPARSER = """
import bibtexparser, logging, sys
from bibtexparser import middlewares as m
logging.disable()
steps = [m.LatexDecodingMiddleware(), m.SeparateCoAuthors(), m.SplitNameParts()]
bibtexparser.parse_file(sys.argv[1], append_middleware=steps)
"""
PEERS = {
    "BibTeX": ("bibtexparser", BIBTEXPARSER),
    "RIS": ("rispy", RISPY),
}


class Sample(NamedTuple):
    name: str
    body: str  # "¤" stands for the number of the copy
    head: str = ""
    tail: str = ""
    between: str = ""


class Run(NamedTuple):
    lines: int
    seconds: float  # of processor time, from the command's start
    megabytes: float


def samples(data: Path) -> Iterator[Sample]:
    def text(*patterns: str) -> str:
        paths = (path for pattern in patterns for path in sorted(data.glob(pattern)))
        return "\n".join(
            (gzip.open if path.suffix == ".gz" else open)(path, "rb").read().decode("utf-8-sig") for path in paths
        )

    def xml(name: str, record: str, *patterns: str) -> Sample:
        whole = text(*patterns)
        records = list(re.finditer(rf"(?s)<({record})[\s>].*?</\1>", whole))
        return Sample(
            name, "\n".join(found[0] for found in records), whole[: records[0].start()], whole[records[-1].end() :]
        )

    def table(name: str, pattern: str) -> Sample:
        header, _, rows = text(pattern).partition("\n")
        return Sample(name, rows.rstrip("\r\n") + "\n", f"{header}\n")

    def page(name: str, head: str, records: list[object], tail: str) -> Sample:
        return Sample(name, json.dumps(records)[1:-1], f"{head}[", f"]{tail}", ",")

    lines = text("corpora/acl/*.gz").split("\n")[:-1:20]
    papers = list(map(json.loads, lines))
    yield Sample("DBLP XML", "".join(map(as_dblp, papers)), DBLP_HEAD, "</dblp>\n")
    yield Sample("JSON Lines", "\n".join([*lines, ""]))
    yield Sample("AMiner JSON", text("formats/aminer/*.jsonl"))
    yield Sample("AMiner text", text("corpora/aminer/software*"))
    yield xml("arXiv Atom", "entry", "formats/arxiv/api-atom.xml")
    yield Sample("arXiv snapshot", text("formats/arxiv/*.jsonl"))
    yield Sample("BibTeX", re.sub(r"(?m)^@\w+\{", r"\g<0>¤", text("formats/bibtex/*")))
    crossref = json.loads(text("formats/crossref/api-list.json"))["message"]["items"]
    yield page("Crossref", '{"items":', crossref, "}")
    yield page("CSL-JSON", "", json.loads(text("formats/csl-json/better*")), "")
    yield xml("OAI-PMH", "record", "formats/oai-pmh/*")
    works = json.loads(text("corpora/openalex-biodiversity/search*"))["results"]
    yield Sample("OpenAlex", "".join(f"{json.dumps(work)}\n" for work in works))
    yield Sample("ORCID", json.dumps(json.loads(text("formats/orcid/record-boersch*"))) + "\n")
    yield xml("PubMed XML", "PubmedArticle", "formats/pubmed-xml/base*")
    yield Sample("RIS", text("formats/ris/zotero*", "formats/ris/scopus*") + "\n")
    yield table("Scopus CSV", "formats/scopus-csv/new*")
    yield table("Spreadsheet, CSV", "corpora/vispubdata/vis-1990*")
    yield table("Web of Science table", "formats/wos/tab*")
    head, mark, records = text("formats/wos/plain-text.txt").partition("PT ")
    yield Sample("Web of Science text", mark + records.rpartition("\nER")[0] + "\nER\n\n", head, "EF")
    yield from typed_samples(papers)


def as_dblp(paper: dict) -> str:
    """DBLP's excerpts have half an author a record. The dump has three, some with a number or an ORCID."""

    def escaped(text: str) -> str:
        return "".join(f"&{codepoint2name[ord(c)]};" if ord(c) in codepoint2name else c for c in text)

    def author(name: str) -> str:
        digest = zlib.crc32(name.encode())
        orcid = ' orcid="0000-0002-1825-0097"' if digest % 4 == 0 and name == names[0] else ""
        return f"<author{orcid}>{escaped(name)}{' 0002' * (digest % 10 == 1)}</author>\n"

    names = [person["name"] for person in paper.get("authors", ())]
    key, year = paper["id"], paper.get("year")
    record = (
        f'<inproceedings mdate="2024-02-05" key="conf/acl/{key}-¤">\n{"".join(map(author, names))}'
        f"<title>{escaped(paper['title'])}.</title>\n<pages>101-112</pages>\n<year>{year}</year>\n"
        f"<booktitle>{escaped(paper.get('venue', ''))}</booktitle>\n"
        f'<ee type="oa">https://doi.org/10.18653/v1/{key}</ee>\n<ee>https://aclanthology.org/{key}</ee>\n'
        f"<crossref>conf/acl/{year}</crossref>\n<url>db/conf/acl/acl{year}.html#{key}</url>\n</inproceedings>\n"
    )
    return "".join(c if c.isascii() or c == "¤" else f"&#{ord(c)};" for c in record)


def typed_samples(papers: list[dict]) -> Iterator[Sample]:
    """Formats that the data has no export in."""

    def tagged(first: str, tags: dict[str, str], author: str) -> str:
        return "".join(
            f"{first}\n"
            + "".join(f"{tag}{paper.get(field, '')}\n" for field, tag in tags.items())
            + "".join(f"{author}{person['name']}\n" for person in paper.get("authors", ()))
            for paper in papers
        )

    yield Sample("EndNote", tagged("%0 Generic", {"title": "%T ", "abstract": "%X ", "year": "%D "}, "%A "))
    yield Sample("MEDLINE", tagged("PMID- 1", {"title": "TI  - ", "abstract": "AB  - ", "year": "DP  - "}, "FAU - "))


def write(sample: Sample, path: Path, megabytes: float) -> None:
    body = sample.body.encode()
    with path.open("wb") as file:
        file.write(sample.head.encode())
        for copy in range(max(round(megabytes * 1e6 / len(body)), 1)):
            file.write(sample.between.encode() * bool(copy) + body.replace("¤".encode(), b"%d" % copy))
        file.write(sample.tail.encode())


def write_workbook(data: Path, path: Path) -> None:
    import csv

    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    text = gzip.decompress((data / "corpora/vispubdata/vis-1990-2015.csv.gz").read_bytes()).decode()
    for row in csv.reader(io.StringIO(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text))):
        sheet.append(row)
    book.save(path)


def measure(*command: object) -> Run:
    """A small process starts the command, because a child's peak memory counts its parent's."""
    starter = (
        "import os, subprocess, sys\n"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)\n"
        "lines = sum(block.count(b'\\n') for block in iter(lambda: child.stdout.read(1 << 20), b''))\n"
        "_, status, used = os.wait4(child.pid, 0)\n"
        "print(lines, used.ru_utime + used.ru_stime, used.ru_maxrss)\n"
        "sys.exit(bool(status))"
    )
    lines, seconds, peak = subprocess.check_output([sys.executable, "-c", starter, *map(str, command)]).split()
    return Run(int(lines), float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def report(name: str, path: Path) -> None:
    run = measure(*PEERLODE, "convert", path)
    size, rate, remark = path.stat().st_size / 1e6, run.lines / run.seconds, ""
    if name in TARGETED:
        met = rate >= TARGET_RATE and run.megabytes < TARGET_MB
        remark = f"target {TARGET_RATE:,} a second, under {TARGET_MB} MB: {'met' if met else 'MISSED'}"
    elif name in PEERS:
        peer = measure(sys.executable, "-c", PEERS[name][1], path)
        remark = f"{PEERS[name][0]}: {run.lines / peer.seconds:,.0f} a second, {peer.megabytes:,.0f} MB"
    figures = f"{size:,.0f} | {run.lines:,} | {rate:,.0f} | {size / run.seconds:.1f} | {run.megabytes:.0f}"
    print(f"| {name} | {figures} | {remark} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--large", type=float, default=1000, help="MB of DBLP XML and of JSON Lines")
    parser.add_argument("--small", type=float, default=20, help="MB of each other format; a fifth of it for BibTeX")
    parser.add_argument("--only", default="", help="a part of the names of the formats to run")
    options = parser.parse_args()
    print("| Format | MB | Papers | Papers a second | MB a second | Peak MB | |\n|---|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample")
        for sample in samples(options.data):
            if options.only in sample.name:
                small = options.small / 5 if sample.name == "BibTeX" else options.small
                write(sample, path, options.large if sample.name in TARGETED else small)
                report(sample.name, path)
        if options.only in (name := "Spreadsheet, xlsx"):
            write_workbook(options.data, path)
            report(name, path)


if __name__ == "__main__":
    main()
