import re
from pathlib import Path

import grpc
import typer

from peerlode import main
from peerlode.listing import SECTIONS
from peerlode_core.clients import Clients
from peerlode_core.settings import Settings
from peerlode_gateway.app import create_app

DOCS = Path(__file__).parent.parent / "docs"


def documented(page, pattern):
    return set(re.findall(pattern, (DOCS / page).read_text(encoding="utf-8"), re.MULTILINE))


def test_every_setting_is_documented_and_the_general_ones_are_flags():
    def named_in(text):
        return {name for cell in re.findall(r"^\| (`[^|]*)", text, re.MULTILINE) for name in re.findall(r"\w+", cell)}

    page = (DOCS / "settings.md").read_text(encoding="utf-8")
    assert named_in(page) == set(Settings.model_fields)
    assert named_in(page.partition("## Access")[0]) == {flag.replace("-", "_") for flag in main.SETTING_FLAGS}


def test_every_command_is_documented():
    assert documented("commands.md", r"^\| `([\w-]+)") == set(typer.main.get_command(main.app).commands)


def test_help_lists_every_command_in_its_section_of_the_manual():
    _, *sections = (DOCS / "commands.md").read_text(encoding="utf-8").split("\n## ")
    manual = {text.partition("\n")[0]: set(re.findall(r"^\| `([\w-]+)", text, re.MULTILINE)) for text in sections}
    manual["Profiles"].remove("export")  # `export profiles`
    assert {heading: set(names.split()) for heading, names in SECTIONS.items()} == manual


def test_every_route_is_documented():
    with grpc.insecure_channel("127.0.0.1:1") as unused:
        paths = create_app(Settings(), None, Clients(lambda _: unused)).openapi()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert documented("api.md", r"`((?:GET|POST|PUT|DELETE) /[^` ]*)`") == routes
