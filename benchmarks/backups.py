"""Backing up and restoring a data folder:  python -m benchmarks.backups FOLDER

With PEERLODE_DATABASE_URL and PEERLODE_KAFKA_SERVERS set, it also moves the network into that cluster, which must be
empty and stopped, fills the profile topic, and backs up and restores there. Times leave out the rebuilding of search.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.command import PEERLODE, environment
from peerlode import databases
from peerlode_core.settings import Settings
from peerlode_disambiguator.feed.relay import Feed, Relay

CLUSTER = "database_url", "database_prefix", "kafka_servers", "kafka_prefix"


def timed(data: Path, *arguments: object, **settings: object) -> dict:
    began = time.perf_counter()
    command = subprocess.Popen([*PEERLODE, *map(str, arguments)], env=environment(data, **settings))
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed.")
    spent = {"seconds": time.perf_counter() - began, "cpu_s": usage.ru_utime + usage.ru_stime}
    return {name: round(value, 1) for name, value in spent.items()} | {"peak_mb": usage.ru_maxrss // 1024}


def filling(scratch: Path) -> dict:
    with (
        databases.in_cluster(settings := Settings(), "disambiguator") as database,
        closing(Feed(settings, scratch, database)) as feed,
        closing(Relay(settings, database)) as relay,
    ):
        events, began, cpu = feed.waiting(), time.perf_counter(), time.process_time()
        while feed.waiting():
            relay.step()
    spent = {"seconds": time.perf_counter() - began, "cpu_s": time.process_time() - cpu}
    return {"events": events} | {name: round(value, 1) for name, value in spent.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    cluster = {name: os.environ[key] for name in CLUSTER if (key := f"PEERLODE_{name.upper()}") in os.environ}
    with tempfile.TemporaryDirectory() as name:
        file, data = Path(name, "backup"), Path(name, "data")
        report = {"backup": timed(folder, "backup", file), "file_mb": round(file.stat().st_size / 1e6)}
        report["restore"] = timed(data, "restore", file)
        report["restore_over_it"] = timed(data, "restore", file, "--replace")
        if cluster:
            timed(data, "migrate", **cluster)
            report["cluster_restore"] = timed(data, "restore", file, **cluster)
            report["filling_the_topic"] = filling(Path(name))
            report["cluster_backup"] = timed(data, "backup", file, **cluster)
            report["cluster_restore_over_it"] = timed(data, "restore", file, "--replace", **cluster)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
