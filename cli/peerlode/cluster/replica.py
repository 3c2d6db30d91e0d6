"""One replica of one service."""

import time
from typing import Any

from grpc_health.v1.health_pb2 import HealthCheckResponse

from peerlode import databases
from peerlode.cluster import channels, logs
from peerlode.cluster.posts import SharedPost
from peerlode.wiring import STREAMS, Parts, Site, Stream
from peerlode_core import rpc
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.kafka.broker import Broker
from peerlode_core.kafka.inbox import InboxLog
from peerlode_core.kafka.quarantine import Quarantine
from peerlode_core.kafka.receiver import Receiver, group_of
from peerlode_core.kafka.relay import Relay
from peerlode_core.leases import Lease
from peerlode_core.settings import Settings

ALIVE = "alive"  # as a health service, for liveness probes
NOTICE_SECONDS = 1  # for clients to see that this replica is leaving
DRAIN_SECONDS = 20


class Replica:
    def __init__(self, settings: Settings, name: str, database: Database, clients: Clients) -> None:
        self._name, self._database, self._broker, self._is_draining = name, database, Broker(settings), False
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        self._listener = rpc.listen(
            f"{host}:{settings.grpc_port}", channels.token_of(settings), channels.SERVER_OPTIONS
        )
        self.lease = Lease(database, self._show_standing)
        folder = settings.data.absolute() / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        site = Site(settings, folder, database, clients, self._listener.server, self._log)
        self._parts: Parts = databases.wiring_of(name).assemble(site)
        self._posts = {loop: self._post(loop, number) for number, loop in enumerate(self._parts.loops)}
        self._loops = self._parts.loops + self._parts.local_loops
        self.relays: dict[Stream, Relay] = {}
        for stream in STREAMS:
            if stream.producer == name:
                self._relay(stream)
            if name in stream.consumers:
                self._receive(stream)

    def start(self) -> None:
        self._show_standing()
        self._listener.health.set(ALIVE, HealthCheckResponse.SERVING)
        self._listener.server.start()
        self.lease.start()
        for loop in self._loops:
            loop.start()

    def drain(self) -> None:
        """Answers the calls that it has. Background work is cut short, for the next holder to do again."""
        self._is_draining = True
        self._show_standing()
        time.sleep(NOTICE_SECONDS)
        self._listener.server.stop(DRAIN_SECONDS).wait()
        for loop in self._loops:
            loop.stop()
        for worker in self._parts.workers + self._parts.local_workers:
            worker.close()
        self.lease.release()
        deadline = time.monotonic() + 2
        for loop in self._loops:
            loop.join(max(deadline - time.monotonic(), 0))

    def _log(self, stream: Stream) -> InboxLog[Any]:
        return InboxLog(self._database, stream.name, stream.kind)

    def _post(self, loop: Background, number: int | str) -> SharedPost:
        inboxes = logs.inboxes(self._name, self._database)
        loop.post = post = SharedPost(self._database, self.lease, f"{loop.name} {number}", inboxes)
        return post

    def _relay(self, stream: Stream) -> None:
        groups = [group_of(service, stream.name) for service in stream.consumers]
        relay, producer = Relay(self._database, self._broker, stream.name, groups), self._parts.loops[0]
        self.relays[stream] = relay
        loop = self._posts[producer].relay = Background("relay", relay.is_pending, relay)
        self._post(loop, stream.name)
        producer.followers.append(loop)
        self._loops.append(loop)

    def _receive(self, stream: Stream) -> None:
        reader, log = self._parts.readers[stream], self._log(stream)
        reader.loop.worker = Quarantine(reader.loop.worker, self._broker, log, self._name, reader.position)
        receiver = Receiver(self._database, self._broker, log, self._name, reader.position)
        receiver.on_arrival = reader.loop.wake
        loop = Background("receiver", lambda: True, receiver)
        self._post(loop, stream.name)
        self._loops.append(loop)

    def _show_standing(self) -> None:
        for worker in self._parts.workers:
            if self.lease.is_held:
                worker.reopen()
            else:
                worker.close("Another replica is taking over. Try again in a moment.")
        for service, is_able in ("", self.lease.is_connected), (channels.WRITER, self.lease.is_held):
            is_serving = is_able and not self._is_draining
            self._listener.health.set(
                service, HealthCheckResponse.SERVING if is_serving else HealthCheckResponse.NOT_SERVING
            )
