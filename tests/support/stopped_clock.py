"""Clocks that only the test moves, so that no time-out or lag depends on the machine's speed."""

import os
import subprocess
from pathlib import Path


def compile_library(folder: Path) -> Path:
    library = folder / "stopped_clock.so"
    source = Path(__file__).with_suffix(".cc")
    subprocess.run(["g++", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


class StoppedClock:
    """A server with this `environment` does no background work, and no wait of its own ends."""

    def __init__(self, library: Path, folder: Path) -> None:
        self._library = library
        self._file = folder / "clock"
        self._file.touch()

    def environment(self) -> dict[str, str]:
        return os.environ | {
            "LD_PRELOAD": str(self._library),
            "STOPPED_CLOCK": str(self._file),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    def tick(self) -> None:
        """The server counts at most one more second towards its time-outs."""
        with self._file.open("ab") as file:
            file.write(b".")
