import json
import os
import subprocess
from collections.abc import Callable
from functools import partial
from typing import Any

from . import _tables
from ._binary import find_binary
from ._race import Verdict, race


def _set_up(tables: _tables.SavedTables, then: Callable[[], object] | None) -> None:
    _tables.restore(tables)
    if then is not None:
        then()


class Endpoint:
    """A `growler serve` in memory, at `url`, until `close` or the end of this process."""

    def __init__(self) -> None:
        command = [find_binary(), "serve", "--port", "0", "--json", "--exit-on-eof"]
        # A token that is meant for another server would lock this one's own routes.
        variables = {name: text for name, text in os.environ.items() if name != "GROWLER_TOKEN"}
        # The kernel closes the pipe to its input however this process ends. A death signal would
        # come too early: when the thread that started the server ends.
        self._server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables
        )
        assert self._server.stdout is not None
        with self._server.stdout as output:
            ready = output.readline()
        if not ready:
            with self._server:
                raise RuntimeError(f"growler serve exited with {self._server.wait()}")
        self.url: str = json.loads(ready)["endpoint"]

    def reset(self) -> None:
        """Deletes all tables, and sets the clock right."""
        _tables.post(f"{self.url}/_growler/reset", {})

    def advance_clock(self, seconds: float) -> None:
        """Items that expire in that time are gone when it returns."""
        _tables.post(f"{self.url}/_growler/clock", {"advance_seconds": seconds})

    def race(
        self,
        *actors: Callable[[], object],
        setup: Callable[[], object] | None = None,
        **options: Any,
    ) -> Verdict:
        """As `growler.race`, on copies of the tables that this endpoint has now."""
        __tracebackhide__ = True
        return race(*actors, setup=partial(_set_up, _tables.save(self.url), setup), **options)

    def close(self) -> None:
        with self._server:
            self._server.terminate()
