import io
import zipfile
from pathlib import Path

from peerlode_core.errors import PeerlodeError
from peerlode_extractor import reading
from peerlode_extractor.entries import Fault
from peerlode_extractor.records import Found

SAMPLES = {
    path.name: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("samples").iterdir())
}


def items(content):
    return reading.read(io.BytesIO(content.encode() if isinstance(content, str) else content))


def read(content):
    """The papers, and each fault's line and cause."""
    found = list(items(content))
    papers = [item.fields for item in found if isinstance(item, Found)]
    return papers, [(item.line, item.cause) for item in found if isinstance(item, Fault)]


def salvage(content):
    """The papers that came before the failure, and its message."""
    papers = []
    try:
        papers.extend(item.fields for item in items(content) if isinstance(item, Found))
    except PeerlodeError as error:
        return papers, str(error)
    return papers, ""


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()
