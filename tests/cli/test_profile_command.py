import csv
import io
import json
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from peerlode.commands.profile import app
from peerlode_core.errors import PeerlodeError

EXAMPLES = Path(__file__).parents[2] / "examples"
TOP = "<h1>Ada Quillfeather</h1>"


def profile(page, *options, stdin=None, **settings):
    arguments = ["profile", str(page), "--name", "Ada Quillfeather", *options]
    return CliRunner().invoke(app, arguments, stdin, {"COLUMNS": "200"}, catch_exceptions=False, obj=settings).stdout


def test_json_is_an_object_of_strings_and_the_other_forms_give_evidence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = EXAMPLES / "homepage.html"
    values = json.loads(profile(page, "--format", "json"))
    assert (values["position"], values["phd_date"], values["photo"]) == (
        "Associate Professor",
        "2012",
        "images/ada.jpg",
    )
    assert json.loads(profile("-", "--format", "json", stdin=page.read_bytes())) == values
    rows = {row["property"]: row for row in csv.DictReader(io.StringIO(profile(page, "--format", "csv")))}
    assert (rows["fax"]["evidence"], rows["fax"]["source"]) == ("Fax: +1 (541) 555-0199", str(page))
    assert "Fax: +1 (541) 555-0199" in profile(page)
    assert not list(tmp_path.iterdir())


def test_a_file_reads_only_what_was_saved_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("A socket was opened."))
    site = tmp_path / "site"
    site.mkdir()
    (tmp_path / "cv.html").write_text(TOP + "<h2>Education</h2>Ph.D., Elderglen University, 2003")
    (site / "contact.html").write_text(TOP + "Phone: 541-555-0142")
    (site / "index.html").write_text(
        TOP + "<img src='http://127.0.0.1/ada.jpg'><a href=contact.html>Contact</a> <a href=../cv.html>CV</a>"
    )
    assert json.loads(profile(site / "index.html", "--format", "json")) == {
        "photo": "http://127.0.0.1/ada.jpg",
        "phone": "541-555-0142",
    }


def test_a_url_goes_through_the_careful_fetcher():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/homepage.html"
        try:
            with pytest.raises(PeerlodeError, match="private"):
                profile(url)
            assert json.loads(profile(url, "--format", "json", fetch_private=True))["homepage"] == url
        finally:
            server.shutdown()
