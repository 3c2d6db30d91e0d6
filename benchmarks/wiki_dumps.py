"""Loading generated SQL dumps with `peerlode wiki load`:  python -m benchmarks.wiki_dumps [--scale 0.02]

Targets: 300,000 rows a second, and under 4 GB. Scale 1 has about the English edition's rows: 64 M pages (7 M articles,
12 M redirects, 2.6 M categories), 200 M category links (50 M of them from articles to shown categories), 35 M link
targets, 50 M page properties and 12 M redirects. The time is the whole command's, with the upload and the indexing.
"""

import argparse
import random
import resource
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import islice, product
from pathlib import Path

from xopen import xopen

from benchmarks.command import output_of

COLUMNS = {
    "page": "page_id page_namespace page_title page_is_redirect page_is_new page_random page_touched "
    "page_links_updated page_latest page_len page_content_model page_lang",
    "categorylinks": "cl_from cl_sortkey cl_timestamp cl_sortkey_prefix cl_type cl_collation_id cl_target_id",
    "linktarget": "lt_id lt_namespace lt_title",
    "redirect": "rd_from rd_namespace rd_title rd_interwiki rd_fragment",
    "page_props": "pp_page pp_propname pp_value pp_sortkey",
}
ARTICLES, REDIRECTS, CATEGORIES, CYCLE = (
    11,
    19,
    4,
    100,
)  # of every hundred pages, in this order; the rest are talk pages
WORDS = ["".join(letters) for letters in product("bdfgklmnprt", "aeiou", "bdfgklmnprt", "aeiou", "lmnrt", "aeiou")]


def write_dump(path: Path, table: str, rows: Iterable[str]) -> int:
    columns = ",\n".join(f"  `{name}` varbinary(255)" for name in COLUMNS[table].split())
    count, rows = 0, iter(rows)
    with xopen(path, "w", compresslevel=1, threads=0) as file:
        file.write(f"CREATE TABLE `{table}` (\n{columns}\n) ENGINE=InnoDB;\n")
        while batch := list(islice(rows, 10_000)):
            count += len(batch)
            file.write(f"INSERT INTO `{table}` VALUES ({'),('.join(batch)});\n")
    return count


def title(page: int) -> str:
    """Three words; the last is capitalised in three titles of four, as most titles are names."""
    first, second, third = WORDS[page % 9973], WORDS[page // 9973 * 7 % len(WORDS)], WORDS[page * 31 % len(WORDS)]
    return f"{first.title()}_{second}_{third.title() if page % 4 else third}"


def tables(pages: int) -> dict[str, Iterator[str]]:
    chance, first_category = random.Random(0), ARTICLES + REDIRECTS

    def among(start: int, count: int) -> Iterator[int]:
        return (page for base in range(0, pages, CYCLE) for page in range(base + start, base + start + count))

    def namespace(page: int) -> int:
        return 0 if page % CYCLE < first_category else 14 if page % CYCLE < first_category + CATEGORIES else 1

    def links(page: int) -> Iterator[str]:
        shown, hidden = (7, 8) if page % CYCLE < ARTICLES else (3, 1) if namespace(page) else (0, 1)
        shown, hidden = (shown, hidden) if namespace(page) != 1 else (0, 1 + page % 3 // 2 + page % 2)
        targets = [int(chance.random() ** 2 * (pages // CYCLE - 10)) + 10 for _ in range(shown)]
        kind = "subcat" if namespace(page) == 14 else "page"
        start = f"{page},'{title(page).upper()}\\n\\'k','2025-02-17 13:31:43','','{kind}',1,"
        for target in (*targets, *range(hidden)):
            yield f"{start}{target * CYCLE + first_category + chance.getrandbits(2)}"

    stamps = "0,0.622781966637,'20240126184925','20240126185337',1159146000,2500,'wikitext',NULL"
    return {
        "page": (
            f"{page},{namespace(page)},'{title(page)}',{int(ARTICLES <= page % CYCLE < first_category)},{stamps}"
            for page in range(pages)
        ),
        "page_props": (
            f"{page},'{'hiddencat' if page < 10 * CYCLE and namespace(page) == 14 else 'wikibase_item'}','Q{page}',NULL"
            for page in among(0, 78)
        ),
        "redirect": (
            f"{page},0,'{title(page // CYCLE * CYCLE + page % ARTICLES)}','',''" for page in among(ARTICLES, REDIRECTS)
        ),
        "linktarget": (f"{page},{namespace(page)},'{title(page)}'" for page in among(0, 55)),
        "categorylinks": (row for page in range(pages) for row in links(page)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.02)
    pages = int(640_000 * parser.parse_args().scale) * CYCLE
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = sum(write_dump(folder / f"{table}.sql.gz", table, found) for table, found in tables(pages).items())
        output_of(folder / "data", "status")
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        print(output_of(folder / "data", "wiki", "load", folder, "--format", "csv"))
        seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{rows:,} rows in {seconds:.1f} s: {rows / seconds:,.0f} a second (target: 300,000)")
    print(f"{rows / used:,.0f} a second of processor time")
    print(f"{after.ru_maxrss / 1e6:.2f} GB in the largest process (target: 4)")


if __name__ == "__main__":
    main()
