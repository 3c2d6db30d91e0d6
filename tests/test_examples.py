"""Runs the examples of the README and the manual, on one embedded server that has the example corpus.

An example is a command in an `sh` or `console` block, or in a block without a language that calls peerlode or curl.
In a `console` block, a command follows "$ " and is followed by what it prints, where "..." stands for any lines.

Every example's peerlode commands must parse. It is also run, unless `why_not_run` gives a reason.
"""

import csv
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from itertools import dropwhile, groupby
from pathlib import Path

import openpyxl
import pytest
import typer

from benchmarks.command import PEERLODE, environment, output_of, serving
from peerlode import main
from peerlode_core.settings import Settings
from tests.wiki_mapper.encyclopedia import dump_files

ROOT = Path(__file__).parent.parent
PAGES = {str(path.relative_to(ROOT)): path.read_text("utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
COMMAND = typer.main.get_command(main.app)
LOCAL = re.compile(r"(http://)?(localhost|127\.0\.0\.1):8000")

# An example is run only if each of its programs is one of these,
PROGRAMS = {"peerlode", "curl", "jq", "tar", "export"}
# and it matches none of these.
NOT_RUN = {
    r"^(make|npm|npx|pip) ": "it installs something",
    r"\b(docker|kubectl) |^scripts/make_secrets|profile_consumer\.py": "it needs a cluster",
    r"benchmarks\.|train-profiles|--profile-model": "it needs data sets or labelled pages",
    r"https?://(?!localhost:8000|127\.0\.0\.1:8000)": "it names another host",
    r"peerlode (harvest|refresh|wiki fetch|enrich (?!.*--page))": "it asks the outside world",
    r"peerlode wiki category": "it needs the graph that `wiki fetch` gets",
    r"peerlode serve": "the test's own server has the folder",
}


@dataclass
class Example:
    page: str
    command: str
    shown: str | None

    @property
    def pipeline(self):
        """The words of each program, without the variables before it and the redirections after it."""
        words = shlex.split(re.sub(r"\s[<>] \S+", "", self.command), comments=True)
        parts = (part for is_joint, part in groupby(words, {"|", "&&"}.__contains__) if not is_joint)
        return [list(dropwhile(re.compile(r"\w+=").match, part)) for part in parts]

    @property
    def uses_keys(self):
        return bool(re.search(r"\$\w*KEY|peerlode keys", self.command))


def examples_in(page, text):
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text):
        block = re.sub(r"\\\n|(?<=\|)\n", " ", block)
        if language == "console":
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
                yield Example(page, command, shown)
        elif language == "sh" or (not language and re.search(r"(?m)(^|\| )(peerlode|curl) ", block)):
            yield from (Example(page, line, None) for line in block.splitlines() if line.partition("#")[0].strip())


def why_not_run(example):
    return next((reason for pattern, reason in NOT_RUN.items() if re.search(pattern, example.command)), None)


def is_shown(shown, printed):
    def lines(text):
        return [line.strip() for line in text.splitlines() if line.strip()]

    pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line + "\n") for line in lines(shown))
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in lines(printed))))


def descend(arguments):
    """The command that the first words name, and the other words."""
    command = COMMAND
    while hasattr(command, "commands") and arguments and not arguments[0].startswith("-"):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    return command, arguments


def flags_of(command):
    own = {flag for parameter in command.params for flag in parameter.opts}
    return own | {"--help", *(f"--{flag}" for flag in main.SETTING_FLAGS)}


def each(examples):
    return pytest.mark.parametrize("example", examples, ids=lambda one: f"{one.page}: {one.command[:60]}")


EXAMPLES = [example for page, text in sorted(PAGES.items()) for example in examples_in(page, text)]
# Output is compared before any example changes the network, and the first key closes the API to those without one.
RUN = sorted((one for one in EXAMPLES if not why_not_run(one)), key=lambda one: (one.uses_keys, one.shown is None))


def write_own_files(folder):
    """Those that the examples take the reader to have."""
    examples = shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(examples / "committee.csv", folder / "committee-found.csv")
    shutil.copy(examples / "homepage.html", folder / "saved.html")
    (folder / "draft.bib").write_text("@misc{draft, title={Sodium anodes for grid batteries}, author={Rohan Mistral}}")
    for name, sheet in {"submissions.xlsx": "submissions.csv", "staff.xlsx": "committee.csv"}.items():
        book = openpyxl.Workbook()
        for row in csv.reader((examples / sheet).read_text("utf-8").splitlines()):
            book.active.append(row)
        book.save(folder / name)
    for name, content in dump_files().items():
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    data, keys = folder / "peerlode-data", {}
    write_own_files(folder)
    functions = f"""
        set -o pipefail
        peerlode() {{ {shlex.join(PEERLODE)} "$@"; }}
        curl() {{ command curl --disable --silent --show-error --fail-with-body --noproxy '*' "$@"; }}
    """

    def run(example):
        if example.uses_keys and not keys:
            keys.update(dict.fromkeys(("KEY", "PEERLODE_KEY"), output_of(data, "keys", "create", "reader").strip()))
        # A folder that is being served cannot be restored into.
        own = folder / "restored" if example.command.startswith("peerlode restore") else data
        script, variables = functions + LOCAL.sub(url, example.command), environment(own) | keys
        return subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    nowhere = dict.fromkeys(("openalex_url", "crossref_url", "wikipedia_url"), "unset")
    with serving(data, encoder="none", max_sweeps=20, **nowhere) as url:  # an encoder would be downloaded
        output_of(data, "import", *[folder / "examples/papers.jsonl"] * 3)  # so that there is a pl-i3 to undo
        yield run


@each(RUN)
def test_an_example_succeeds_and_prints_what_is_shown(shell, example):
    programs = {words[0] for words in example.pipeline}
    assert programs <= PROGRAMS, "Add the program to PROGRAMS, or a rule to NOT_RUN."
    if missing := [name for name in programs - {"peerlode", "export"} if not shutil.which(name)]:
        pytest.skip(f"{missing[0]} is not installed")
    assert all(any(map(LOCAL.match, words)) for words in example.pipeline if words[0] == "curl")
    assert "--server" not in example.command or re.search(f"--server {LOCAL.pattern}", example.command)
    done = shell(example)
    assert done.returncode == 0, done.stdout
    assert example.shown is None or is_shown(example.shown, done.stdout), done.stdout


@each([one for one in EXAMPLES if re.search(r"peerlode |PEERLODE_", one.command)])
def test_an_examples_commands_parse_and_its_variables_are_settings(example):
    assert {name.lower() for name in re.findall(r"PEERLODE_(\w+)", example.command)} <= set(Settings.model_fields)
    for words in example.pipeline:
        if words[0] in ("docker", "kubectl") and "exec" in words:
            words = list(dropwhile("peerlode".__ne__, words[words.index("exec") :]))
        if words[:1] == ["peerlode"]:
            command, rest = descend(main.settings_in(words[1:])[1])
            command.make_context(command.name, rest)  # parses, and runs nothing


@pytest.mark.parametrize("page", sorted(PAGES))
def test_the_commands_and_flags_named_in_running_text_exist(page):
    for span in re.findall(r"`peerlode ([a-z-][^`]*)`", re.sub(r"(?ms)^```.*?^```", "", PAGES[page])):
        command, rest = descend(main.settings_in(span.split())[1])
        assert {word for word in rest if word.startswith("--")} <= flags_of(command), span


def test_the_flags_in_the_table_of_commands_are_their_rows_own():
    for first, rest in re.findall(r"(?m)^\| (`.*?`) \| (.*)", PAGES["docs/commands.md"]):
        named = [descend(span.split())[0] for span in re.findall(r"(?:^|, )`([a-z][^`]*)`", first)]
        assert set(re.findall(r"--[a-z-]+", first + rest)) <= set().union(*map(flags_of, named)), first


def test_the_examples_are_found_and_every_rule_is_used():
    assert any(one.shown for one in RUN)
    assert {"peerlode", "curl"} <= {one.pipeline[0][0] for one in RUN if one.page == "README.md"}
    assert set(map(why_not_run, EXAMPLES)) == {None, *NOT_RUN.values()}
    assert (is_shown("a\n...\nd", "a\nb\nc\nd\n"), is_shown("a\nc", "a\nb\nc\n")) == (True, False)
