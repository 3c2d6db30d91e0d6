import pytest

from peerlode_core.errors import UnavailableError
from peerlode_core.worker import Worker


def test_a_killed_worker_is_reported_and_replaced(tmp_path):
    worker = Worker(tmp_path / "lease", "code:InteractiveInterpreter")
    try:
        with pytest.raises(UnavailableError, match="killed"):
            worker.call("runsource", "import os; os.kill(os.getpid(), 9)")
        assert worker.call("runsource", "if True:") is True
    finally:
        worker.close()
