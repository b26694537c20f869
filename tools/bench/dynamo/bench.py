"""What all parts of a benchmark run share."""

import itertools
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tools.bench.dynamo.figures import GROWLER
from tools.bench.dynamo.load import FIRST_SERIAL, Client, Load, Run
from tools.bench.dynamo.servers import BenchError, NotOfferedError, Program, Server
from tools.bench.dynamo.workloads import Workload

SERIALS_FOR_A_RUN = 10**8

Figure = TypeVar("Figure")


@dataclass
class Bench:
    build: Path
    peers: list[Program]
    disk_peers: list[Program]
    endpoints: list[Server]
    rounds: int
    seconds: float
    items: int
    large_items: int
    chart: Path | None
    failed: bool = False
    cores: list[int] = field(default_factory=lambda: sorted(os.sched_getaffinity(0)))
    runs: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    @property
    def server_core(self) -> set[int]:
        return {self.cores[0]}

    @property
    def client(self) -> Client:
        return Client(self.tool("http_load"), {self.cores[-1]})

    def tool(self, name: str) -> Path:
        return self.build / "tools/bench" / name

    def growler(self, *options: str) -> Program:
        return Program(
            GROWLER, (str(self.build / "growler"), "serve", "--port", "{port}", *options)
        )

    @contextmanager
    def serving(self, programs: list[Program]) -> Iterator[list[Server]]:
        with ExitStack() as stack:
            yield [stack.enter_context(each.started(self.server_core))[0] for each in programs]

    @contextmanager
    def serving_in_memory(self) -> Iterator[list[Server]]:
        """Growler, and then the peers that can be measured."""
        with self.serving([self.growler()]) as servers, ExitStack() as stack:
            for peer in self.peers:
                with self.left_out_on_failure(peer.name):
                    servers.append(stack.enter_context(peer.started(self.server_core))[0])
            for endpoint in self.endpoints:
                with self.left_out_on_failure(endpoint.name):
                    endpoint.confirm_pid()
                    servers.append(endpoint)
            yield servers

    @contextmanager
    def left_out_on_failure(self, name: str) -> Iterator[None]:
        """A part goes on without a peer, but not without Growler."""
        try:
            yield
        except BenchError as error:
            if name == GROWLER:
                raise
            self.report(error)

    def report(self, error: BenchError) -> None:
        print(f"failed: {error}", file=sys.stderr)
        self.failed = True

    def new_serial(self) -> int:
        """Above all that have been sent."""
        return FIRST_SERIAL + next(self.runs) * SERIALS_FOR_A_RUN

    def play(self, server: Server, workload: Workload, load: Load) -> Run:
        run = self.client.play(server, workload.script, load)
        workload.check(server, run)
        return run

    def play_a_round(self, server: Server, workload: Workload, connections: int) -> Run:
        return self.play(server, workload, Load(connections, self.seconds, first=self.new_serial()))

    def in_turns(
        self, title: str, turns: Mapping[str, Callable[[], Figure]], rounds: int | None = None
    ) -> dict[str, list[Figure]]:
        """Each name's figures, after a round to warm up. One that fails is left out, and one that
        lacks the operation has none."""
        print(title, file=sys.stderr)
        figures: dict[str, list[Figure]] = {name: [] for name in turns}
        playing = list(turns)
        for number in range(1 + (rounds or self.rounds)):
            for name in playing[:: -1 if number % 2 else 1]:
                try:
                    figures[name].append(turns[name]())
                except BenchError as error:
                    playing.remove(name)
                    figures[name].clear()
                    if name == GROWLER or not isinstance(error, NotOfferedError):
                        self.report(error)
                        del figures[name]
        return {name: each[1:] for name, each in figures.items()}
