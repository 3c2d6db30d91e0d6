import logging
import time

import pytest

from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, NotFoundError
from peerlode_search.reviewing import tables, vault
from peerlode_search.reviewing.vault import Ticket, Vault

SECRETS = "Zyxwvut", "Qponmlk", "Jihgfed"
CALL = [{"id": SECRETS[0], "title": f"Coral {SECRETS[1]}", "authors": [{"name": f"Una {SECRETS[2]}"}]}]


@pytest.fixture
def database(tmp_path):
    database = Database.at(tmp_path / "store.sqlite")
    database.migrate(tables.MIGRATIONS)
    return database


def test_no_file_or_log_holds_a_manuscript_or_a_jobs_id(network, caplog):
    caplog.set_level(logging.DEBUG, "peerlode_search")
    jobs = [network.job(task, CALL, ["finn", "hugo"], per_paper=9) for task in ("panels", "assignments", "reviewers")]
    assert SECRETS[0] in jobs[1]["error"]
    assert SECRETS[1] in network.get(f"/v1/reviews/{jobs[2]['id']}/result").text
    stored = b"".join(path.read_bytes() for path in network.folder.rglob("*") if path.is_file()).lower()
    assert b"coral larvae" in stored
    for secret in *SECRETS, *(job["id"] for job in jobs):
        assert secret.lower().encode() not in stored
        assert secret not in caplog.text + network.get("/metrics").text
    assert network.get("/v1/reviews").status_code == 405


def test_an_erasure_takes_the_results_that_may_name_the_person(network):
    result = f"/v1/reviews/{network.job('affinity', CALL, ['zed'])['id']}/result"
    assert "Zed Marrowby" in network.get(result).text
    network.post("/v1/corrections", json={"kind": "erase", "person": "zed"}).raise_for_status()
    assert network.get(result).status_code == 404
    network.settle()


def test_a_running_job_shows_progress_and_can_be_cancelled_while_small_calls_go_on(network):
    large = [{"title": f"Coral {number}"} for number in range(5000)]
    job = network.start("assignments", large, [f"r{number}" for number in range(2000)]).headers["location"]
    network.until(job, lambda found: found["job"]["progress"] > 0)
    assert network.job("affinity", CALL, ["finn"])["state"] == "done"
    assert network.get(f"{job}/result").status_code == 409
    assert network.post(f"{job}/cancel").json()["job"]["state"] == "cancelled"
    assert network.job("affinity", large[:20], ["finn"])["state"] == "done"
    assert network.read(job)["job"]["state"] == "cancelled"


def test_a_result_opens_only_with_its_id_and_expires(database):
    lasting, fleeting = Vault(database, 1), Vault(database, 1e-9)
    lasting.finish(ticket := lasting.create(0), b"result")
    assert lasting.result(ticket, 0) == b"result"
    for store, guess in (lasting, Ticket()), (lasting, Ticket(ticket.name)), (fleeting, ticket):
        with pytest.raises(NotFoundError):
            store.result(guess, 0)
    lasting.sweep(0)
    assert not lasting.is_empty()
    fleeting.sweep(0)
    assert lasting.is_empty()


def test_a_cancelled_job_stops_at_its_next_report_and_keeps_no_result(database):
    store = Vault(database, 1)
    store.cancel(ticket := store.create(0))
    with pytest.raises(ConflictError):
        store.report(ticket.name, "assigning", 0.5)
    store.finish(ticket, b"late")
    with pytest.raises(ConflictError, match="cancelled"):
        store.result(ticket, 0)


def test_a_job_whose_server_died_fails_and_says_so(database, monkeypatch):
    monkeypatch.setattr(vault, "SILENCE_SECONDS", 0.01)
    store = Vault(database, 1)
    ticket = store.create(0)
    time.sleep(0.02)
    assert "send the call again" in store.job(ticket, 0).error
