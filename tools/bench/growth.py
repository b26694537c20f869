"""Measures work on a data directory at two sizes, for docs/reference/performance.md.

Run it from the root, with the tests' Python: python -m tools.bench.growth build/growler
"""

import base64
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tests.support.dynamodb import table
from tests.support.raw_client import RawClient
from tests.support.server import Server
from tests.support.streams import stream

TYPES = {"pk": "S"}
SAMPLES = 51
SETTLE_SECONDS = 2
MEGABYTE = 1_000_000
NOISE = {"B": base64.b64encode(os.urandom(MEGABYTE // 10)).decode()}

Round = Callable[[RawClient, int], None]


@contextmanager
def serving(binary: Path) -> Iterator[tuple[RawClient, Path]]:
    """A new directory, with the table `plain` and the streaming table `streaming`."""
    with tempfile.TemporaryDirectory() as data, closing(Server(binary, "--data", data)) as server:
        server.wait_until_ready()
        with closing(RawClient(server.port)) as db:
            db("CreateTable", **table("plain", "pk", types=TYPES))
            db("CreateTable", **table("streaming", "pk", types=TYPES, StreamSpecification=stream()))
            yield db, Path(data)


def trim(db: RawClient, number: int) -> None:
    db("PutItem", TableName="streaming", Item={"pk": {"S": str(number)}})
    db.advance_clock(25 * 3600)


def create(db: RawClient, number: int) -> None:
    db("CreateTable", **table(f"table-{number}", "pk", types=TYPES))


def create_and_drop(db: RawClient, number: int) -> None:
    create(db, number)
    db("PutItem", TableName=f"table-{number}", Item={"pk": {"S": "a"}})
    db("DeleteTable", TableName=f"table-{number}")


def milliseconds(binary: Path, run: Round, usual: int) -> list[float]:
    """The two servers take turns, so that a drift of the machine's speed meets both."""
    with serving(binary) as (small, _), serving(binary) as (large, _):
        sides = [(small, usual), (large, 10 * usual)]
        for db, rounds in sides:
            for number in range(rounds):
                run(db, number)
        samples: list[list[float]] = [[], []]
        for sample in range(SAMPLES):
            for times, (db, rounds) in zip(samples, sides, strict=True):
                start = time.perf_counter()
                run(db, rounds + sample)
                times.append((time.perf_counter() - start) * 1000)
    return [statistics.median(times) for times in samples]


def megabytes_in(folder: Path) -> float:
    total = 0
    for path in folder.glob("rocksdb/*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total / MEGABYTE


def peak_while_overwriting(binary: Path, megabytes: int) -> float:
    peak = 0.0
    with serving(binary) as (db, data):
        for _ in range(10 * megabytes):
            db("PutItem", TableName="plain", Item={"pk": {"S": "a"}, "noise": NOISE})
            peak = max(peak, megabytes_in(data))
    return peak


def left_after_drop(binary: Path, megabytes: int) -> float:
    with serving(binary) as (db, data):
        for number in range(10 * megabytes):
            db("PutItem", TableName="plain", Item={"pk": {"S": str(number)}, "noise": NOISE})
        db("DeleteTable", TableName="plain")
        time.sleep(SETTLE_SECONDS)
        return megabytes_in(data)


def report(name: str, size: str, usual: float, tenfold: float) -> None:
    print(f"| {name} | {size} | {usual:.3g} | {tenfold:.3g} | {tenfold / usual:.2f}x |", flush=True)


def main(binary: Path) -> None:
    print("| With `--data` | Usual size | At that | At ten times that | Ratio |")
    print("|---|---|--:|--:|--:|")
    for name, run, usual, unit in [
        ("A put and a move of the clock that trims it, ms", trim, 150, "earlier rounds"),
        ("CreateTable, a put and DeleteTable, ms", create_and_drop, 300, "earlier rounds"),
        ("CreateTable, ms", create, 1000, "tables"),
    ]:
        report(name, f"{usual:,} {unit}", *milliseconds(binary, run, usual))
    for name, measure, unit in [
        ("Peak size while one item is overwritten, MB", peak_while_overwriting, "MB written"),
        (
            f"Size {SETTLE_SECONDS} seconds after DeleteTable, MB",
            left_after_drop,
            "MB in the table",
        ),
    ]:
        report(name, f"20 {unit}", measure(binary, 20), measure(binary, 200))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
