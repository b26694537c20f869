"""Runs the same work on Growler and its peers in turns, checks the answers, and prints Markdown.

example: tools/bench/run memory start --peer Dynoxide 'dynoxide --port {port}'

parts:
  memory    seven kinds of request, at 16 connections and at one
  disk      the same with a sync for each write, and how many writes share one
  floor     GetItem beside the same HTTP server giving a fixed reply
  embedded  the library beside bare RocksDB
  start     the time to the first answer, and idle memory
  fixture   create a table, put 100 items, reset
  stalls    short requests beside scans and an index backfill
  scale     a large table on disk beside one ten times as large (minutes, and 3 GB)
"""

import argparse
import math
import shlex
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from tools.bench.dynamo import embedded, fixtures, large_tables, rates
from tools.bench.dynamo.bench import Bench
from tools.bench.dynamo.figures import GROWLER
from tools.bench.dynamo.servers import BenchError, Program, Server
from tools.bench.dynamo.workloads import ITEMS_STEP

PARTS: dict[str, Callable[[Bench], None]] = {
    "memory": rates.in_memory,
    "disk": rates.on_disk,
    "floor": rates.against_fixed_reply,
    "embedded": embedded.measure,
    "start": fixtures.start,
    "fixture": fixtures.cycles,
    "stalls": large_tables.stalls,
    "scale": large_tables.scale,
}


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tools/bench/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="which parts to run (default: all)")
    for flag, words, purpose in (
        ("--peer", "NAME COMMAND", "start a peer in memory, as one process that listens on {port}"),
        ("--disk-peer", "NAME COMMAND", "the same, with its files in the folder {data}"),
        ("--endpoint", "NAME PORT PID", "a running peer on 127.0.0.1, for memory and fixture"),
    ):
        names = tuple(words.split())
        add(flag, nargs=len(names), metavar=names, action="append", default=[], help=purpose)
    add("--rounds", type=int, default=5, help="turns for each server (default 5)")
    add("--seconds", type=float, default=1, help="the length of a turn (default 1)")
    add(
        "--items",
        type=int,
        default=4000,
        help="in a table of memory, disk and floor (default 4000)",
    )
    add("--large-items", type=int, default=10**6, help="for stalls and scale (default 1000000)")
    add("--chart", type=Path, metavar="FILE", help="draw the part 'memory' as SVG")
    add("--build", type=Path, default=Path("build"), help=argparse.SUPPRESS)
    return parser


def program_of(name: str, command: str, *needed: str) -> Program:
    for placeholder in needed:
        if placeholder not in command:
            raise ValueError(f"the command of {name} must contain {placeholder}")
    try:
        return Program(name, tuple(shlex.split(command)))
    except ValueError as error:
        raise ValueError(f"the command of {name}: {error}") from error


def endpoint_of(name: str, port: str, pid: str) -> Server:
    if not (
        port.isdecimal() and pid.isdecimal() and 0 < int(port) < 2**16 and 0 < int(pid) < 2**22
    ):
        raise ValueError(f"--endpoint {name} takes a port and a process id, not {port} and {pid}")
    return Server(name, int(port), int(pid))


def bench_of(options: argparse.Namespace) -> Bench:
    if unknown := [part for part in options.parts if part not in PARTS]:
        raise ValueError(f"{unknown[0]!r} is none of the parts: {', '.join(PARTS)}")
    if options.rounds < 1 or not 0 < options.seconds < math.inf:
        raise ValueError("--rounds and --seconds must be above zero")
    if options.items < 1 or options.items % ITEMS_STEP != 0:
        raise ValueError(f"--items must be a multiple of {ITEMS_STEP}")
    if options.large_items < ITEMS_STEP:
        raise ValueError(f"--large-items must be at least {ITEMS_STEP}")
    if options.endpoint and not {"memory", "fixture"} & set(options.parts or PARTS):
        raise ValueError("--endpoint needs the part 'memory' or 'fixture'")
    if options.chart and "memory" not in (options.parts or PARTS):
        raise ValueError("--chart needs the part 'memory'")
    if options.chart and (options.chart.is_dir() or not options.chart.parent.is_dir()):
        raise ValueError(f"--chart must name a file in a folder that exists: {options.chart}")
    for peers in (options.peer + options.endpoint, options.disk_peer):
        names = [GROWLER, *(peer[0] for peer in peers)]
        if len(set(names)) < len(names):
            raise ValueError(f"each server needs a name of its own: {', '.join(names)}")
    return Bench(
        options.build.resolve(),
        [program_of(name, command, "{port}") for name, command in options.peer],
        [program_of(name, command, "{port}", "{data}") for name, command in options.disk_peer],
        [endpoint_of(*words) for words in options.endpoint],
        options.rounds,
        options.seconds,
        options.items,
        options.large_items,
        options.chart,
    )


def main() -> int:
    parser = new_parser()
    options = parser.parse_intermixed_args()
    try:
        bench = bench_of(options)
    except ValueError as error:
        parser.error(str(error))
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)  # So that the servers are ended.
    for part in options.parts or PARTS:
        try:
            PARTS[part](bench)
        except BenchError as error:
            bench.report(error)
        except KeyboardInterrupt:
            return 130
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
