"""The gateway's own CPU time for an expert search:  python -m benchmarks.gateway DATA FOLDER

Records the search service's answers on a copy of a data folder that holds the ACL corpus. A child process then plays
them back over gRPC and is the HTTP clients too, so that this process's CPU time is the gateway's alone.
"""

import argparse
import json
import multiprocessing
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path

import httpx

from benchmarks.queries import different_queries
from peerlode import databases, embedded
from peerlode.wiring import gateway
from peerlode_core import rpc
from peerlode_core.clients import Clients
from peerlode_core.settings import Settings
from peerlode_core.stubs.search.v1 import search_pb2, search_pb2_grpc

QUERIES, CLIENTS, TOKEN = 20, 8, "benchmark"


def record(data: Path, folder: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(data=shutil.copytree(folder, Path(scratch, "data")))
        with embedded.services(settings) as clients:
            requests = (search_pb2.FindExpertsRequest(query=query) for query in different_queries(data, QUERIES))
            return {one.query: clients.search.FindExperts(one, 600).SerializeToString() for one in requests}


def play_back(answers: dict[str, bytes], pipe: Connection) -> None:
    class Recorded(search_pb2_grpc.SearchServiceServicer):
        def FindExperts(self, request, context):
            return search_pb2.FindExpertsResponse.FromString(answers[request.query])

    listener = rpc.listen("127.0.0.1:0", TOKEN)
    search_pb2_grpc.add_SearchServiceServicer_to_server(Recorded(), listener.server)
    listener.server.start()
    pipe.send(listener.port)
    while order := pipe.recv():
        url, encoding, count = order
        with (
            httpx.Client(base_url=url, headers={"Accept-Encoding": encoding}, trust_env=False, timeout=60) as http,
            ThreadPoolExecutor(CLIENTS) as pool,
        ):
            got = pool.map(lambda query: http.get("/v1/experts", params={"q": query}), islice(cycle(answers), count))
            pipe.send(sum(answer.raise_for_status().num_bytes_downloaded for answer in got) // count)


def measure(answers: dict[str, bytes], count: int) -> dict:
    context = multiprocessing.get_context("spawn")
    pipe, theirs = context.Pipe()
    context.Process(target=play_back, args=(answers, theirs), daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch, rpc.connect(f"127.0.0.1:{pipe.recv()}", TOKEN) as channel:
        settings, figures = Settings(data=Path(scratch), rate_limit=1_000_000), {}
        with (
            gateway.listen("127.0.0.1", 0) as listener,
            databases.in_folder(settings, "gateway") as database,
            gateway.serving(settings, listener, database, Clients(lambda _: channel)) as url,
        ):
            for encoding, requests in ("identity", QUERIES), ("identity", count), ("gzip", count):  # the first warms
                began = time.process_time()
                pipe.send((url, encoding, requests))
                size = pipe.recv()
                figures[encoding] = {"cpu_ms": round((time.process_time() - began) / requests * 1000, 2), "bytes": size}
    pipe.send(None)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="as `benchmarks.pipeline --keep` leaves it")
    parser.add_argument("--requests", type=int, default=1000)
    arguments = parser.parse_args()
    print(json.dumps(measure(record(arguments.data, arguments.folder), arguments.requests)))


if __name__ == "__main__":
    main()
