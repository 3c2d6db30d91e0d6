import pytest

from peerlode_extractor.pages.extraction import Extractor
from peerlode_extractor.pages.page import Page


@pytest.fixture(scope="session")
def extractor():
    return Extractor()


@pytest.fixture(scope="session")
def read(extractor):
    """The values that a page of Ada Quillfeather's gives."""

    def read(markup, url="", fetch=None):
        page = Page(url, markup if isinstance(markup, bytes) else markup.encode())
        return {prop: value.text for prop, value in extractor.extract(page, "Ada Quillfeather", fetch).values.items()}

    return read
