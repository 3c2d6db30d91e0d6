import pytest

from tests.conftest import embedded_server


@pytest.fixture(scope="session")
def quick():
    """Starts an embedded server without embeddings, whose topics train at once."""
    return lambda folder, **options: embedded_server(folder, encoder="none", max_sweeps=5, **options)


@pytest.fixture(scope="session")
def scratch(quick, example, tmp_path_factory):
    """A server with the example corpus, for tests whose changes do not disturb each other."""
    folder = tmp_path_factory.mktemp("scratch")
    with quick(folder, cors_origins="HTTPS://Portal.example.edu:443/, http://localhost:5173") as server:
        assert server.load(example.read_bytes())["job"]["state"] == "done"
        server.folder = folder
        yield server
