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
    """A `growler serve` in memory, at `url`, until `close`."""

    def __init__(self) -> None:
        command = [find_binary(), "serve", "--port", "0", "--json"]
        # A token that is meant for another server would lock this one's own routes.
        variables = {name: text for name, text in os.environ.items() if name != "GROWLER_TOKEN"}
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, env=variables)
        assert self._server.stdout is not None
        with self._server.stdout as output:
            ready = output.readline()
        if not ready:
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
        self._server.terminate()
        self._server.wait()
