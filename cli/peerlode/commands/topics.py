"""topics and train."""

from typing import Annotated, Any

import typer

from peerlode import output
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment, settings_of
from peerlode_core.errors import InvalidError, PeerlodeError

app = typer.Typer()
Model = Annotated[str, typer.Option(help="act1, act2, act3, at or lda.", callback=lambda value: value.lower())]


@app.command()
def topics(
    context: typer.Context,
    topic: Annotated[int | None, typer.Argument(help="One topic, with its course over the years.")] = None,
    person: Annotated[str | None, typer.Option(help="A person's interests, venues and course over the years.")] = None,
    venue: Annotated[str | None, typer.Option(help="A venue's themes and people.")] = None,
    text: Annotated[str | None, typer.Option(help="The topics of any text.")] = None,
    model: Model = "act1",
    limit: LimitOption = 2000,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the topics, or describe one topic, person, venue or text."""
    if sum(choice is not None for choice in (topic, person, venue, text)) > 1:
        raise InvalidError("Choose one of a topic, --person, --venue and --text.")
    with connect(context) as api:
        if topic is not None:
            found = api.get(f"/v1/topics/{topic}", model=model)
        elif person or venue:
            found = api.get(
                f"/v1/{'people' if person else 'venues'}/{segment(person or venue or '')}/topics", model=model
            )
        elif text is not None:
            found = api.post("/v1/topics/infer", {"text": text}, model=model)
        else:
            found = api.collect("/v1/topics", limit, model=model)
    if "items" in found:
        rows = (
            (t["id"], t["label"], t["share"], *([_name(entry) for entry in t[part][:count]] for part, count in _LISTED))
            for t in found["items"]
        )
        output.show(form, found, ("id", "label", "share", *dict(_LISTED)), rows)
        return
    if found.get("topics") == []:
        messages.print("The model knows none of those words.")
    title = found.get("label") or (found.get("person") or found.get("venue") or {}).get("name", "")
    parts = [
        (part, entry) for part in ("topics", "words", "people", "venues", "years") for entry in found.get(part, ())
    ]
    output.show(
        form,
        found,
        ("part", "item", "share"),
        ((part, _name(entry), entry.get("share")) for part, entry in parts),
        title,
    )


_LISTED = ("words", 8), ("people", 4), ("venues", 3)


@app.command()
def train(context: typer.Context, model: Model = "act1", form: FormatOption = Format.TABLE) -> None:
    """Train a topic model afresh. Takes --topics, --seed, --max-sweeps, --sampler and --threads."""
    options = settings_of(context).model_dump(include={"topics", "seed", "max_sweeps"}, exclude_unset=True)
    with connect(context, writes=True) as api:
        started = api.post("/v1/trainings", {"kind": model, **options})
        job = started["job"]["id"]
        messages.print(f"Training as {job}. It outlives Ctrl-C; `peerlode cancel {job}` then ends it.")
        ended = api.wait_for(f"/v1/trainings/{job}", _describe)
    if ended["job"]["state"] != "done":
        raise PeerlodeError(ended["job"]["error"] or "The training was cancelled.")
    columns = "kind", "version", "topics", "sweeps", "perplexity", "backend"
    output.show(form, ended, columns, [[ended[column] for column in columns]])


def _describe(training: Any) -> str:
    perplexity = f", held-out perplexity {training['perplexity']:.0f}" if training["perplexity"] else ""
    return f"training {training['kind']} ({training['sweeps']} sweeps{perplexity})"


def _name(entry: Any) -> str:
    if "label" in entry:
        return f"{entry['topic']}: {entry['label']}"
    if "year" in entry:
        return ": ".join([str(entry["year"]), *(topic["label"] for topic in entry.get("topics", ())[:1])])
    return str(entry.get("word") or (entry.get("person") or entry["venue"])["name"])
