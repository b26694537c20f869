"""Ingests a growing feed into range buckets and into hash buckets in turns, and prints Markdown.

Run it as: python -m tools.bench.lake build/growler
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.bench.dynamo.figures import middle, print_table, rounded, spread
from tools.bench.dynamo.servers import running_on

STEPS = 10
UPDATE_SHARE = 0.3
HASH_BUCKETS = 8
TEXTS = ["".join(random.Random(n).choices("abcdefghijklmnop ", k=32)) for n in range(65_521)]


def row_of(number: int, version: int) -> str:
    """Ten columns, and 200 bytes."""
    seed = number * 7919 + version * 104_729
    texts = ",".join(f'"text{n}":"{TEXTS[seed * (n + 1) % len(TEXTS)]}"' for n in range(5))
    numbers = f'"version":{version},"user":{seed % 10**6},"total":{seed % 10**5}.25'
    return f'{{"id":{number},{numbers},"at":{1_700_000_000_000 + seed},{texts}}}'


def feed(changes: int) -> Iterator[str]:
    """As MySQL's connector writes it. Ids grow, and an update is to any row."""
    rng, versions = random.Random(1), [0]
    for position in range(changes):
        if position > 0 and rng.random() < UPDATE_SHARE:
            number = rng.randrange(1, len(versions))
            op, before = "u", row_of(number, versions[number])
            versions[number] += 1
        else:
            op, before, number = "c", "null", len(versions)
            versions.append(0)
        yield (
            f'{{"before":{before},"after":{row_of(number, versions[number])},"source":{{'
            '"version":"3.2.0.Final","connector":"mysql","name":"shop","ts_ms":1700000000000,'
            '"snapshot":"false","db":"shop","sequence":null,"table":"orders","server_id":1,'
            f'"gtid":null,"file":"binlog.000001","pos":{position},"row":0,"thread":7,"query":null}},'
            f'"op":"{op}","ts_ms":1700000000000,"transaction":null}}\n'
        )


@dataclass
class Outcome:
    seconds: float
    cpu_seconds: float
    step_micros: list[float]  # For each change, in each tenth of the feed.
    megabytes: float
    bucket_rows: list[list[int]]  # After the first tenth, and at the end.


def bucket_rows(folder: Path, sequence_number: int) -> list[int]:
    [path] = folder.rglob(f"*-{sequence_number:08}-*.ledger.json")
    return [
        sum(file["rows"] * (1 if "extra-files" in file else -1) for file in bucket["files"])
        for bucket in json.loads(path.read_text())["buckets"]
    ]


def ingest(growler: Path, source: Path, changes: int, option: str) -> Outcome:
    """The times of the steps are those of the ledgers, which each commit writes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        place = [
            "--data",
            folder / "data",
            "--table",
            "shop.orders",
            "--warehouse",
            folder / "lake",
        ]
        command = [growler, "lake", "ingest", source, "--key=id", option, "--json", *place]
        started = time.time()
        with running_on({max(os.sched_getaffinity(0))}):
            process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.time() - started
        if status != 0 or json.loads(process.communicate()[0])["events"] != changes:
            raise SystemExit("ingest did not take the whole feed")
        commits: list[tuple[int, float, int]] = []
        for path in sorted(folder.rglob("*.ledger.json")):
            positions = json.loads(path.read_text())["positions"]
            [lines] = (text.split()[0] for key, text in positions.items() if key.startswith("feed"))
            commits.append((int(lines), path.stat().st_mtime, len(commits) + 1))
        marks = [(0, started, 0)]
        marks += [
            next(c for c in commits if c[0] * STEPS >= changes * (n + 1)) for n in range(STEPS)
        ]
        micros = [(b[1] - a[1]) / max(1, b[0] - a[0]) * 1e6 for a, b in itertools.pairwise(marks)]
        sizes = [bucket_rows(folder, mark[2]) for mark in (marks[1], marks[-1])]
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Outcome(seconds, cpu_seconds, micros, usage.ru_maxrss * 1024 / 1e6, sizes)


def column_of(outcomes: list[Outcome], changes: int) -> list[str]:
    return [
        spread([changes / each.seconds for each in outcomes]),
        spread([changes / each.cpu_seconds for each in outcomes]),
        middle(each.step_micros[0] for each in outcomes),
        middle(each.step_micros[-1] for each in outcomes),
        rounded(max(each.megabytes for each in outcomes)),
        *(f"{len(rows)}, of up to {max(rows):,} rows" for rows in outcomes[0].bucket_rows),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("growler", type=Path)
    parser.add_argument("--changes", type=int, default=3_000_000, help="750 bytes of disk each")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ways = [f"--bucket-step={max(1, options.changes // 20)}", f"--buckets={HASH_BUCKETS}"]
    outcomes: dict[str, list[Outcome]] = {way: [] for way in ways}
    with tempfile.NamedTemporaryFile("w") as source:
        source.writelines(feed(options.changes))
        source.flush()
        os.fsync(source.fileno())  # Or else the first commit would wait for it.
        for way in ways * options.rounds:
            outcomes[way].append(ingest(options.growler, Path(source.name), options.changes, way))
    labels = [
        "Changes a second",
        "Changes a second of CPU",
        "µs for a change, in the first tenth",
        "µs for a change, in the last tenth",
        "Peak resident memory, MB",
        "Buckets after the first tenth",
        "Buckets at the end",
    ]
    columns = [column_of(outcomes[way], options.changes) for way in ways]
    header = [f"{options.changes:,} changes", *(f"`{way}`" for way in ways)]
    print_table(header, zip(labels, *columns, strict=True))


if __name__ == "__main__":
    main()
