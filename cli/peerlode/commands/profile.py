"""profile and train-profiles. Neither needs a server or a data folder."""

import sys
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

import typer

from peerlode import output
from peerlode.inputs import printable
from peerlode.output import Format, FormatOption, messages
from peerlode.session import settings_of
from peerlode_core.errors import InvalidError
from peerlode_extractor.pages.page import LARGEST_PAGE, Fetch, Page

app = typer.Typer()


@app.command()
def profile(
    context: typer.Context,
    page: Annotated[
        str, typer.Argument(help='An HTML file, a URL, or "-" for stdin. A file causes no network access.')
    ],
    name: Annotated[str, typer.Option(help="Whose profile it is.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Extract a person's profile from their homepage."""
    from peerlode_extractor.pages.extraction import Extractor

    settings = settings_of(context)
    extractor = Extractor(settings.profile_model)
    fetch: Fetch | None
    if page.lower().startswith(("http://", "https://")):
        from peerlode_extractor.enriching.fetcher import Fetcher

        fetcher = Fetcher(settings)
        first, fetch = fetcher.get(page), fetcher.fetch
    else:
        with nullcontext(sys.stdin.buffer) if page == "-" else Path(page).open("rb") as file:
            first = Page("", file.read(LARGEST_PAGE + 1))
        fetch = None if page == "-" else partial(_saved_beside, Path(page).resolve().parent)
    values = extractor.extract(first, name, fetch).values
    if not values:
        messages.print(f"The page gives no facts about {printable(name)}.")
    rows, last = [], ""
    for prop, value in values.items():
        evidence = "(as above)" if form is Format.TABLE and value.evidence == last else printable(value.evidence)
        rows.append((prop, printable(value.text), value.confidence, evidence, printable(value.source or page)))
        last = value.evidence
    columns = ["property", "value", "confidence", "evidence"]
    if form is Format.CSV or len({row[-1] for row in rows}) > 1:
        columns.append("source")
    output.show(
        form, {prop: value.text for prop, value in values.items()}, columns, (row[: len(columns)] for row in rows)
    )


@app.command("train-profiles")
def train_profiles(
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write, for --profile-model.")],
    pages: Annotated[
        list[Path] | None, typer.Argument(help="Folders of your own pages, each with a labels.jsonl.")
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(help="The research data sets that the shipped models learn from.")
    ] = None,
) -> None:
    """Teach the models that find and read homepages with your own pages. With --corpus, rebuild them."""
    from peerlode_extractor.pages.training import adapting, examples, fitting
    from peerlode_extractor.pages.training.corpus import read_corpus
    from peerlode_extractor.pages.training.generated import generated
    from peerlode_extractor.pages.weights import Models

    own = [example for folder in pages or () for example in examples.read_folder(folder)]
    if not own and not corpus:
        raise InvalidError("Name a folder of labelled pages, or --corpus.")
    out.mkdir(parents=True, exist_ok=True)
    if corpus:
        fitting.fit(own + read_corpus(corpus) + generated(), messages.print).save(out)
    else:
        adapting.adapted(Models.load(), own, generated()).save(out)
    messages.print(f"Wrote the models. Use them with --profile-model {out}")


def _saved_beside(folder: Path, link: str) -> Page | None:
    """An image or a page that was saved with the page: in its folder, or below it."""
    with suppress(OSError, ValueError):
        parts = urlsplit(link)
        path = (folder / unquote(parts.path)).resolve()
        if not (parts.scheme or parts.netloc) and path.is_relative_to(folder) and path.is_file():
            with path.open("rb") as file:
                return Page(link, file.read(LARGEST_PAGE + 1))
    return None
