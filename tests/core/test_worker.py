from multiprocessing import active_children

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


def test_a_prepared_child_waits_for_its_call(tmp_path):
    others, worker = set(active_children()), Worker(tmp_path / "lease", "code:InteractiveInterpreter")
    try:
        worker.prepare()
        worker.rest()
        (waiting,) = set(active_children()) - others
        worker.call("runsource", "1")
        assert set(active_children()) - others == {waiting}
    finally:
        worker.close()
    worker.prepare()
    assert set(active_children()) == others


@pytest.mark.parametrize("stays_ready", [False, True])
def test_a_rest_ends_the_child_and_may_start_the_next(tmp_path, monkeypatch, stays_ready):
    monkeypatch.setattr("peerlode_core.worker.IDLE_SECONDS", 0)
    others, worker = set(active_children()), Worker(tmp_path / "lease", "code:InteractiveInterpreter")
    worker.stays_ready = stays_ready
    try:
        worker.call("runsource", "1")
        (used,) = set(active_children()) - others
        worker.rest()
        fresh = set(active_children()) - others
        worker.rest()
        assert (used.is_alive(), len(fresh), set(active_children()) - others) == (False, stays_ready, fresh)
    finally:
        worker.close()
