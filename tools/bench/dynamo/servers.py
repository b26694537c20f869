"""The servers that are measured: starting them, calling them, and reading what they use."""

import ctypes
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
START_SECONDS = 60
CONFIRM_SECONDS = 0.2
CONFIRM_ROUNDS = 3
BUSY_OVER_IDLE = 5
# What boto3 sends. No peer checks the signature.
HEADERS = {
    "Accept-Encoding": "identity",
    "Content-Type": "application/x-amz-json-1.0",
    "User-Agent": "Boto3/1.40.0 md/Botocore#1.40.0 ua/2.1 os/linux#6.1.0 md/arch#x86_64"
    " lang/python#3.11.2 md/pyimpl#CPython cfg/retry-mode#legacy Botocore/1.40.0",
    "X-Amz-Date": "20260101T000000Z",
    "Authorization": "AWS4-HMAC-SHA256 Credential=dummy/20260101/us-east-1/dynamodb/aws4_request,"
    f" SignedHeaders=content-type;host;x-amz-date;x-amz-target, Signature={'0' * 64}",
    "amz-sdk-invocation-id": "00000000-0000-4000-8000-000000000000",
    "amz-sdk-request": "attempt=1",
}
OFFLINE = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class BenchError(Exception):
    """A server could not be measured, or gave a wrong answer."""


class NotOfferedError(BenchError):
    """A server does not know the operation, which is no fault of the run."""


def headers_for(operation: str) -> dict[str, str]:
    return {"X-Amz-Target": f"DynamoDB_20120810.{operation}", **HEADERS}


@dataclass(frozen=True)
class Server:
    name: str
    port: int
    pid: int

    def send(self, operation: str, body: Any) -> bytes:
        with closing(http.client.HTTPConnection(LOOPBACK, self.port, timeout=120)) as connection:
            try:
                connection.request("POST", "/", json.dumps(body).encode(), headers_for(operation))
                reply = connection.getresponse()
                text = reply.read()
            except (OSError, http.client.HTTPException) as error:
                raise BenchError(f"{self.name}, port {self.port}: {operation}: {error}") from error
        if reply.status != http.HTTPStatus.OK:
            raise BenchError(f"{self.name}: {operation}: status {reply.status}: {text[:300]!r}")
        return text

    def call(self, operation: str, **body: Any) -> Any:
        try:
            return json.loads(self.send(operation, body))
        except ValueError as error:
            raise BenchError(f"{self.name}: {operation}: the reply is not JSON") from error

    def cpu_seconds(self) -> float:
        """User and system time of all its threads. /proc has it only in hundredths."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)) != 0:
            raise BenchError(f"{self.name}: there is no process {self.pid}")
        return time.clock_gettime(clock.value)

    def confirm_pid(self) -> None:
        """By what the process does, since a container's port belongs to another."""

        def cpu_during(action: Callable[[], object]) -> float:
            before, deadline = self.cpu_seconds(), time.monotonic() + CONFIRM_SECONDS
            while time.monotonic() < deadline:
                action()
            return self.cpu_seconds() - before

        idle = cpu_during(lambda: time.sleep(CONFIRM_SECONDS))
        # The least of several, since an idle process too may wake during one of them.
        busy = min(cpu_during(lambda: self.send("ListTables", {})) for _ in range(CONFIRM_ROUNDS))
        if busy <= BUSY_OVER_IDLE * idle:
            raise BenchError(
                f"{self.name}: process {self.pid} is not the server, or has other work:"
                f" its CPU time does not follow the requests to port {self.port}"
            )

    def megabytes(self, field: str) -> float:
        """VmRSS is the resident memory, and VmHWM its peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


@dataclass(frozen=True)
class Program:
    """A server to start. {port} and {data} in its command stand for a port and an empty folder."""

    name: str
    command: tuple[str, ...]

    @contextmanager
    def started(
        self, cores: set[int], environment: dict[str, str] | None = None
    ) -> Iterator[tuple[Server, float]]:
        """The server, and the seconds from its start to its first answer."""
        with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile() as log:
            port = free_port()
            words = [w.replace("{port}", str(port)).replace("{data}", data) for w in self.command]
            variables = os.environ | OFFLINE | (environment or {})
            with running_on(cores):
                started_at = time.perf_counter()
                try:
                    process = subprocess.Popen(
                        words,
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        env=variables,
                        process_group=0,
                    )
                except OSError as error:
                    raise BenchError(f"{self.name} cannot be started: {error}") from error
            with process:
                try:
                    if not listens(port, process):
                        log.seek(0)
                        said = log.read().decode(errors="replace")[-1000:]
                        raise BenchError(f"{self.name} did not listen on its port. {said}")
                    server = Server(self.name, port, process.pid)
                    server.send("ListTables", {})
                    yield server, time.perf_counter() - started_at
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)  # A wrapper's children too.


@contextmanager
def running_on(cores: set[int]) -> Iterator[None]:
    """Pins this thread, and so the processes that it starts meanwhile."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int, process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            # A probe that is given the same port for its own end connects to itself.
            if probe.connect_ex((LOOPBACK, port)) == 0 and probe.getsockname()[1] != port:
                return True
        time.sleep(20e-6)
    return False
