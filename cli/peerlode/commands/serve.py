"""serve."""

from contextlib import closing

import typer

from peerlode.output import messages
from peerlode.session import settings_of, stop_request
from peerlode_core.errors import ConflictError

app = typer.Typer()


@app.command()
def serve(context: typer.Context) -> None:
    """Serve the REST API at --port (8000), on loopback or --host. Commands on the data folder then use it."""
    from peerlode.embedded import running
    from peerlode.folder import DataFolder
    from peerlode_core.telemetry import tracing

    settings = settings_of(context)
    folder = DataFolder(settings.data)
    if url := folder.claim():
        raise ConflictError(f"{settings.data} is being served already, at {url}.")
    stopped = stop_request()
    with tracing.exporting("server"), closing(folder), running(settings, settings.port, settings.host) as url:
        folder.announce(url)
        messages.print(f"Serving {settings.data} at {url}. Try {url}/docs")
        stopped.wait()
