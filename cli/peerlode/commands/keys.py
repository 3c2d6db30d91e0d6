"""The commands for API keys. Without --server they work on the database, so a lost key never locks its owner out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from peerlode import output
from peerlode.listing import Listing
from peerlode.output import Format, FormatOption, messages
from peerlode.session import connect, segment, settings_of
from peerlode_core.errors import InvalidError

if TYPE_CHECKING:
    from peerlode_core.database import Database

app = typer.Typer()
commands = typer.Typer(
    no_args_is_help=True, help="Make, list and revoke API keys. From the first key on, every API call needs one."
)
app.add_typer(commands, name="keys", cls=Listing)
SCOPES = "read", "contact", "write", "admin"
MOST_LISTED = 1000
COLUMNS = "id", "name", "scopes", "created_at", "created_by", "revoked_at"


@commands.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Whom or what it is for. Corrections record it.")],
    scope: Annotated[
        list[str] | None,
        typer.Option(help="read (the default), contact, write or admin; repeat it, or part them with commas."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Make a key, and print it this once."""
    scopes = " ".join(scope or ["read"]).lower().replace(",", " ").split()
    if not scopes or not set(scopes) <= set(SCOPES):
        raise InvalidError(f"A scope is one of: {', '.join(SCOPES)}.")
    if settings_of(context).server:
        with connect(context) as api:
            made = api.post("/v1/keys", {"name": name, "scopes": scopes})
    else:
        from peerlode_gateway.access import keys

        with _database(context) as database:
            made = keys.create(database, name, scopes, "owner").model_dump(mode="json")
    messages.print(f"Made {made['id']}, with the scopes: {', '.join(made['scopes'])}. It will not be shown again.")
    if form is Format.TABLE:
        print(made["key"])
    else:
        _show(form, made, "key")


@commands.command("list")
def list_keys(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """List the newest 1,000 keys."""
    if settings_of(context).server:
        with connect(context) as api:
            found = api.collect("/v1/keys", MOST_LISTED)["items"]
    else:
        from peerlode_core.stubs.common.v1.common_pb2 import Page
        from peerlode_gateway.access import keys

        with _database(context) as database:
            found = [key.model_dump(mode="json") for key in keys.listed(database, Page(limit=MOST_LISTED))[0]]
    if not found:
        messages.print("There are no keys. Make one: peerlode keys create NAME")
    output.show_items(form, found, COLUMNS)


@commands.command()
def revoke(
    context: typer.Context,
    key: Annotated[str, typer.Argument(help="Its id or name.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Revoke a key. When this returns, every replica refuses it."""
    if settings_of(context).server:
        with connect(context) as api:  # a whole key starts with its id, and must stay out of URLs
            revoked = api.post(f"/v1/keys/{segment(key.strip()[:12] if key.strip()[:4] == 'plk_' else key)}/revoke")
    else:
        from peerlode_gateway.access import keys

        with _database(context) as database:
            revoked = keys.revoke(database, key).model_dump(mode="json")
    _show(form, revoked)


@contextmanager
def _database(context: typer.Context) -> Iterator["Database"]:
    from peerlode import databases
    from peerlode.folder import DataFolder

    settings = settings_of(context)
    if not settings.database_url:
        DataFolder(settings.data).create()
    with databases.opened(settings, "gateway") as database:
        yield database


def _show(form: Format, key: dict[str, Any], *more: str) -> None:
    columns = *COLUMNS, *more
    output.show(form, key, columns, [[key[column] for column in columns]])
