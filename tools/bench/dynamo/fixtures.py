"""What a test suite pays besides its requests: the server's start, and a fresh table for a test."""

import time
from functools import partial

from tools.bench.dynamo.bench import Bench
from tools.bench.dynamo.figures import GROWLER, print_comparison, print_table, spread
from tools.bench.dynamo.load import Call, Load, Run, script_of
from tools.bench.dynamo.servers import Program, Server
from tools.bench.dynamo.tables import (
    BATCH_ITEMS,
    batch_of,
    definition,
    deleted_at_the_end,
    large_item,
    unique_name,
)
from tools.bench.dynamo.workloads import require

FIXTURE_ITEMS = 100
STARTS_FOR_A_ROUND = 4
CYCLES_A_SECOND = 40


def start(bench: Bench) -> None:
    """Nothing is pinned, as on a user's machine."""

    def milliseconds(program: Program) -> float:
        with program.started(set(bench.cores)) as (_, seconds):
            return seconds * 1000

    def idle_megabytes(program: Program) -> float:
        with program.started(set(bench.cores)) as (server, _):
            time.sleep(2 * bench.seconds)
            return server.megabytes("VmRSS")

    programs = [bench.growler(), *bench.peers]
    rows = []
    for title, measure, rounds in (
        ("Start to first answer, ms", milliseconds, bench.rounds * STARTS_FOR_A_ROUND),
        ("Idle resident memory, MB", idle_megabytes, min(bench.rounds, 3)),
    ):
        found = bench.in_turns(title, {p.name: partial(measure, p) for p in programs}, rounds)
        rows.append(
            [title, *(spread(found[p.name]) if p.name in found else "failed" for p in programs)]
        )
    print_table(["In memory", *(program.name for program in programs)], rows)


def cycles(bench: Bench) -> None:
    """No peer can be reset over HTTP in a way that they share, so a peer deletes the table."""
    table, items = unique_name(), [large_item(number) for number in range(FIXTURE_ITEMS)]
    starts = range(0, FIXTURE_ITEMS, BATCH_ITEMS)
    ways: dict[str, list[Call]] = {
        "100 PutItem": [("PutItem", {"TableName": table, "Item": item}) for item in items],
        "4 BatchWriteItem": [
            ("BatchWriteItem", batch_of(table, items[at : at + BATCH_ITEMS])) for at in starts
        ],
    }
    count = max(1, round(CYCLES_A_SECOND * bench.seconds))

    def play(server: Server, puts: list[Call]) -> Run:
        fill = [("CreateTable", definition(table)), *puts]
        drop = ("DeleteTable", {"TableName": table})
        cycle = [*fill, ("/_growler/reset", {}) if server.name == GROWLER else drop]
        with deleted_at_the_end(server, table):
            # A reset that left the table would fail the next CreateTable.
            run = bench.client.play(server, script_of(cycle), Load(requests=count * len(cycle)))
            bench.client.play(server, script_of(fill), Load(requests=len(fill)))
            reply = server.call("Scan", TableName=table, Select="COUNT", ConsistentRead=True)
        require(reply.get("Count") == FIXTURE_ITEMS, server, "a fixture is not whole", reply)
        return run

    figures = {}
    with bench.serving_in_memory() as servers:
        for way, puts in ways.items():
            runs = bench.in_turns(way, {each.name: partial(play, each, puts) for each in servers})
            for clock, label in (("wall", "a second"), ("cpu", "a second of server CPU")):
                figures[f"{way}, {label}"] = {
                    name: [count / getattr(run, clock) for run in each]
                    for name, each in runs.items()
                }
    print_comparison("Create a table, put 100 items, reset", [s.name for s in servers], figures)
