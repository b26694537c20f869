"""Sends a script of requests through http_load, whose first lines say how it numbers them."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.bench.dynamo.servers import (
    LOOPBACK,
    BenchError,
    NotOfferedError,
    Server,
    headers_for,
    running_on,
)

SERIAL = "#" * 12
FIRST_SERIAL = 10**11
UNLIMITED = 10**11

# An operation and its request. One that starts with a slash is a route of Growler's.
Call = tuple[str, Any]


def script_of(calls: Iterable[Call]) -> bytes:
    requests = []
    for operation, request in calls:
        body = json.dumps(request)
        headers = {"Host": LOOPBACK, **headers_for(operation), "Content-Length": str(len(body))}
        path = operation if operation.startswith("/") else "/"
        lines = [f"POST {path} HTTP/1.1", *(f"{name}: {text}" for name, text in headers.items())]
        requests.append("\r\n".join([*lines, "", body]) + "\0")
    return "".join(requests).encode()


@dataclass(frozen=True)
class Load:
    connections: int = 1
    seconds: float = UNLIMITED
    requests: int = UNLIMITED
    first: int = FIRST_SERIAL
    wrap: int = UNLIMITED


@dataclass(frozen=True)
class Run:
    """Times are in seconds."""

    load: Load
    wall: float
    cpu: float
    median: float
    p99: float
    slowest: float
    reply_lengths: tuple[int, int]  # The least and the greatest.
    next_numbers: list[int]  # For each connection.
    samples: dict[int, bytes]  # Replies, by the number of their request.

    @property
    def requests(self) -> int:
        return sum(number // self.load.connections for number in self.next_numbers)

    @property
    def per_cpu_second(self) -> float:
        return self.requests / self.cpu

    def last_serial(self, line: int, lines: int) -> int | None:
        """With which that line of a script was last sent. The connections must divide `lines`."""
        end = self.next_numbers[line % self.load.connections]
        numbers = range(line, end, lines)
        return self.load.first + numbers[-1] if numbers else None


@dataclass(frozen=True)
class Client:
    program: Path
    cores: set[int]

    def play(self, server: Server, script: bytes, load: Load) -> Run:
        numbers = (
            server.port,
            load.connections,
            load.seconds,
            load.requests,
            load.first,
            load.wrap,
        )
        cpu = server.cpu_seconds()
        with running_on(self.cores):
            done = subprocess.run(
                [self.program, *map(str, numbers)], input=script, capture_output=True, check=False
            )
        cpu = server.cpu_seconds() - cpu
        if done.returncode != 0:
            said = done.stderr.decode(errors="replace")[:400].strip()
            kind = NotOfferedError if "UnknownOperationException" in said else BenchError
            raise kind(f"{server.name}: {said}")
        if cpu == 0:
            raise BenchError(f"{server.name}: process {server.pid} did no work: is it the server?")
        figures, next_numbers, *samples = done.stdout.split(b"\0")
        wall, median, p99, slowest, shortest, longest = map(float, figures.split())
        replies = (sample.partition(b" ") for sample in samples)
        return Run(
            load,
            wall,
            cpu,
            median,
            p99,
            slowest,
            (int(shortest), int(longest)),
            [int(number) for number in next_numbers.split()],
            {int(number): reply for number, _, reply in replies},
        )
