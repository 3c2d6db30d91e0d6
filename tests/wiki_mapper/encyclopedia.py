"""A small made-up Wikipedia, as tables and as SQL dumps, and made-up people who write on its subjects."""

import gzip
import io
import tarfile

from peerlode_wiki_mapper.wikipedia.tables import Tables

PAGES = {
    "Kernel (operating system)": ["Operating systems"],
    "Kernel (linear algebra)": ["Linear algebra"],
    "Device driver": ["Operating systems", "Articles with short description", "Tidied up"],
    "Virtual memory": ["Operating systems", "Computer science stubs"],
    "Sparse matrix": ["Linear algebra"],
    "Gaussian elimination": ["Linear algebra"],
    "Tree": ["Plants"],
    "Tree (graph theory)": ["Graph theory"],
    "Bipartite graph": ["Graph theory"],
    "Transformer": ["Electric power"],
    "Transformer (deep learning)": ["Deep learning"],
    "Power grid": ["Electric power"],
    "Recurrent neural network": ["Deep learning"],
    "Support vector machine": ["Machine learning"],
    "Topic model": ["Machine learning"],
    "Word-sense disambiguation": ["Machine learning"],
    "Coral bleaching": ["Coral reefs"],
    "Reef fish": ["Coral reefs"],
    "Kelp forest": ["Marine ecology"],
    "Ship's log": ["Marine ecology"],
    "Open Water": ["Thriller films"],
    "Kernel": [],
}
AMBIGUOUS, HIDDEN = "Kernel", "Tidied up"
PARENTS = {
    "Deep learning": ["Machine learning"],
    "Machine learning": ["Learning machines"],
    "Learning machines": ["Deep learning"],  # a cycle
    "Coral reefs": ["Marine ecology"],
    "Marine ecology": ["Marine ecology"],
    "Linear algebra": ["Mathematics"],
    "Graph theory": ["Mathematics"],
}
REDIRECTS = {"Reef whitening": "Coral bleaching", "RNN": "Recurrent neural network", "Hardware driver": "Device driver"}
CATEGORIES = sorted({name for names in (*PAGES.values(), *PARENTS.values()) for name in names} | set(PARENTS))
TITLES = {
    "Ilse Varnhagen": ["Coral bleaching in shallow lagoons", "Coral bleaching after storms"],
    "Tomo Okabayashi": ["Reef fish in shallow lagoons", "Reef fish after storms"],
    "Petra Quillfeather": ["Kelp forests in cold currents", "Kelp forests and urchins"],
    "Anouk Brightwater": ["Device drivers for a small kernel", "Virtual memory and device drivers"],
    "Ravi Thornquist": ["Sparse matrices and their kernel", "Gaussian elimination of sparse matrices"],
}
PAPERS = [
    {"id": f"{name[0]}{place}".lower(), "title": title, "authors": [{"name": name, "id": name.split()[0].lower()}]}
    for name, titles in TITLES.items()
    for place, title in enumerate(titles)
]


def tables():
    return Tables(
        pages=[(title, "") for title in PAGES if title != AMBIGUOUS],
        page_categories=[(title, name) for title, names in PAGES.items() for name in names if name != HIDDEN],
        category_parents=[(name, parent) for name, parents in PARENTS.items() for parent in parents],
        redirects=list(REDIRECTS.items()),
    )


def table_files():
    names = "pages", "page_categories", "category_parents", "redirects"
    return {f"{name}.tsv": "".join(f"{a}\t{b}\n" for a, b in getattr(tables(), name)).encode() for name in names}


def literal(value):
    if not isinstance(value, str | bytes):
        return b"NULL" if value is None else str(value).encode()
    raw = value.replace(" ", "_").encode() if isinstance(value, str) else value
    return b"'" + raw.replace(b"\\", b"\\\\").replace(b"'", b"\\'").replace(b"\n", b"\\n") + b"'"


def dump(table, rows, wiki="enwiki", between=b","):
    """As mysqldump writes it. `rows` are dictionaries, whose order is that of the columns."""
    columns = "".join(f"  `{name}` varbinary(255),\n" for name in rows[0])
    head = f"-- MariaDB dump\n-- Host: db    Database: {wiki}\nCREATE TABLE `{table}` (\n{columns}  KEY `k` (`x`)\n);\n"
    head += f"/*!40000 ALTER TABLE `{table}` DISABLE KEYS */;\n"
    values = [b"(" + b",".join(map(literal, row.values())) + b")" for row in rows]
    start = f"INSERT INTO `{table}` VALUES".encode() + (between[1:] or b" ")
    body = b"".join(start + between.join(values[at : at + 10]) + b";\n" for at in range(0, len(values), 10))
    return head.encode() + body + f"/*!40000 ALTER TABLE `{table}` ENABLE KEYS */;\n-- Dump completed\n".encode()


def dump_rows():
    pages = [(0, title, 0) for title in PAGES] + [(0, title, 1) for title in REDIRECTS]
    pages += [(14, name, 0) for name in CATEGORIES] + [(1, "Coral bleaching", 0)]
    ids = {page[:2]: 3 * place for place, page in enumerate(pages, 1)}
    targets = {name: 1000 + place for place, name in enumerate(CATEGORIES)}
    links = [(ids[0, title], "page", name) for title, names in PAGES.items() for name in names]
    links += [(ids[14, name], "subcat", parent) for name, parents in PARENTS.items() for parent in parents]
    links += [(ids[1, "Coral bleaching"], "page", "Plants")]
    return {
        "page": [
            {"page_id": ids[space, title], "page_namespace": space, "page_title": title, "page_is_redirect": moved}
            | {"page_lang": None}
            for space, title, moved in pages
        ],
        "linktarget": [{"lt_id": number, "lt_namespace": 14, "lt_title": name} for name, number in targets.items()],
        "categorylinks": [
            {"cl_from": page, "cl_sortkey": b"\xff'),(\n\\", "cl_type": kind, "cl_target_id": targets[name]}
            for page, kind, name in links
        ],
        "redirect": [
            {"rd_from": ids[0, name], "rd_namespace": 0, "rd_title": title, "rd_interwiki": ""}
            for name, title in REDIRECTS.items()
        ],
        "page_props": [
            {"pp_page": ids[0, AMBIGUOUS], "pp_propname": "disambiguation", "pp_value": ""},
            {"pp_page": ids[14, HIDDEN], "pp_propname": "hiddencat", "pp_value": ""},
        ],
    }


def dump_files(rows=None, **options):
    return {
        f"enwiki-20260101-{table}.sql.gz": gzip.compress(dump(table, found, **options))
        for table, found in (rows or dump_rows()).items()
    }


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
