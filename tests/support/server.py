"""A server for tests to talk to."""

import signal
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tests.support.raw_client import RawClient

READY_PREFIX = "listening on "
STOP_SECONDS = 60


class Server:
    """A `growler serve` process on a loopback port. Other keywords go to subprocess.Popen."""

    def __init__(self, binary: Path, *arguments: str | Path, port: int = 0, **options: Any) -> None:
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115 - close() ends its life.
        self._process = subprocess.Popen(
            [binary, "serve", "--port", str(port), *arguments],
            stdout=subprocess.PIPE,
            text=True,
            stdin=options.pop("stdin", subprocess.DEVNULL),
            stderr=options.pop("stderr", self._log),
            **options,
        )
        self.url = ""

    def wait_until_ready(self) -> None:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        assert line.startswith(READY_PREFIX), f"the server printed {line!r}\n{self.log()}"
        self.url = line.removeprefix(READY_PREFIX).strip()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def port(self) -> int:
        port = urlsplit(self.url).port
        assert port is not None
        return port

    def advance_clock(self, seconds: int) -> None:
        """Returns once what has expired by then is gone."""
        with closing(RawClient(self.port)) as client:
            client.advance_clock(seconds)

    def log(self) -> str:
        """What the server has written to standard error."""
        self._log.seek(0)
        return self._log.read()

    def stop(self, stop_signal: signal.Signals = signal.SIGTERM) -> int:
        """Sends the signal and returns the exit status."""
        self._process.send_signal(stop_signal)
        return self.wait()

    def wait(self) -> int:
        return self._process.wait(STOP_SECONDS)

    def close(self) -> None:
        """Unless the test stopped it, the server must still be able to exit cleanly.

        That makes a crash or a sanitizer's report fail the test that caused it.
        """
        with self._log, self._process:
            try:
                if self._process.returncode is None:
                    status = self.stop()
                    assert status == 0, f"the server exited with {status}\n{self.log()}"
            finally:
                self._process.kill()
