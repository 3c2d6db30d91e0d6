import json
import queue
import threading
from contextlib import ExitStack

import pytest
from anyio.to_thread import current_default_thread_limiter

from peerlode_core import jobs
from peerlode_core.errors import UnavailableError
from peerlode_gateway.routes import events as routes


def events(response):
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, fields[name] = line.partition(": ")
        elif "event" in fields:
            yield fields.pop("event"), json.loads(fields["data"])


def watch(server, started, **options):
    assert started.status_code == 202, started.text
    return server.stream("GET", f"{started.headers['location']}/events", **options)


@pytest.mark.parametrize(
    ("path", "options", "state"),
    [
        ("/v1/imports", {"content": '{"title": "Watching kelp grow", "authors": ["Ilse Marrow"]}'}, "done"),
        ("/v1/trainings", {"json": {"max_sweeps": 3}}, "done"),
        ("/v1/reviews", {"json": {"task": "reviewers", "manuscripts": [{"title": "Coral reefs"}]}}, "done"),
        ("/v1/wiki/loads", {"content": b"no archive"}, "failed"),
    ],
)
def test_a_jobs_events_end_with_what_its_route_answers(scratch, path, options, state):
    started = scratch.post(path, **options)
    with watch(scratch, started) as response:
        *progress, last = events(response)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert "content-encoding" not in response.headers
    assert {name for name, _ in progress} <= {"progress"}
    assert last == ("end", scratch.read(started.headers["location"]))
    assert last[1]["job"]["state"] == state
    with watch(scratch, started, headers={"last-event-id": "end"}) as response:
        assert response.status_code == 204


def test_more_watchers_than_there_are_threads_see_a_job_move_and_be_cancelled(scratch, monkeypatch):
    async def look_with_two_threads(scope):
        monkeypatch.setattr(current_default_thread_limiter(), "total_tokens", 2)
        return await look(scope)

    look = routes._look
    monkeypatch.setattr(routes, "_look", look_with_two_threads)
    started = scratch.post("/v1/trainings", json={"topics": 9, "max_sweeps": 100_000})
    with ExitStack() as stack:
        stack.callback(scratch.post, f"{started.headers['location']}/cancel")
        streams = [events(stack.enter_context(watch(scratch, started))) for _ in range(4)]
        assert {next(stream)[0] for stream in streams} == {"progress"}
        assert next(name for name, training in streams[0] if training["sweeps"]) == "progress"
        assert scratch.read("/v1/experts", q="coral")["items"]
        scratch.post(f"{started.headers['location']}/cancel").raise_for_status()
        assert {list(stream)[-1][1]["job"]["state"] for stream in streams} == {"cancelled"}


def test_a_stream_waits_out_a_short_outage_and_tells_of_a_long_one(scratch, monkeypatch):
    started, outage = scratch.post("/v1/trainings", json={"topics": 9, "max_sweeps": 100_000}), threading.Event()
    refusals, get = queue.Queue(), jobs.Jobs.get

    def refusing(*arguments):
        if outage.is_set():
            refusals.put(None)
            raise UnavailableError("The database is restarting.")
        return get(*arguments)

    monkeypatch.setattr(jobs.Jobs, "get", refusing)
    with watch(scratch, started) as impatient, monkeypatch.context() as patch:
        patch.setattr(routes, "OUTAGE_SECONDS", 0)
        outage.set()
        name, told = list(events(impatient))[-1]
        outage.clear()
    assert (name, told["detail"]) == ("problem", "The database is restarting.")
    with watch(scratch, started) as patient:
        outage.set()
        for _ in range(3):
            refusals.get(timeout=60)
        outage.clear()
        scratch.post(f"{started.headers['location']}/cancel").raise_for_status()
        assert list(events(patient))[-1][0] == "end"


def test_an_unknown_job_is_a_problem_and_no_stream(scratch):
    answer = scratch.get("/v1/harvests/pl-h99/events")
    assert (answer.status_code, answer.headers["content-type"]) == (404, "application/problem+json")
