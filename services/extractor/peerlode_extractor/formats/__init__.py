"""A module for each format, which turns one record of its syntax into the native format's fields."""

from peerlode_extractor.formats import (
    aminer,
    arxiv,
    bibtex,
    crossref,
    csl,
    dblp,
    endnote,
    medline,
    native,
    oai,
    openalex,
    orcid,
    pubmed,
    ris,
    scopus,
    sheet,
    wos,
)

NATIVE = native.JSON
# Within a syntax, the first format that fits is taken.
JSON = openalex.JSON, crossref.JSON, orcid.JSON, arxiv.JSON, aminer.JSON, csl.JSON, NATIVE
XML = dblp.XML, pubmed.XML, arxiv.XML, oai.XML
TABLES = wos.TABLE, scopus.TABLE, sheet.TABLE
TAGGED = ris.TAGGED, wos.TAGGED, aminer.TAGGED, medline.TAGGED, endnote.TAGGED
BIBTEX = (bibtex.BIBTEX,)

_NAMES = sorted({form.name for form in (*JSON, *XML, *TABLES, *TAGGED, *BIBTEX)} - {sheet.TABLE.name}, key=str.lower)
SUMMARY = (
    f"peerlode reads {', '.join(_NAMES)}, and {sheet.TABLE.name} with a title column and one of authors or abstracts."
)
