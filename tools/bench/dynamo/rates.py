"""The main workloads on each server, in memory or on disk, and the cost of HTTP alone."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from tools.bench.dynamo.bench import Bench
from tools.bench.dynamo.chart import draw
from tools.bench.dynamo.figures import middle, print_comparison, print_table, spread, why_absent
from tools.bench.dynamo.load import Run
from tools.bench.dynamo.servers import Program, Server
from tools.bench.dynamo.tables import large_item, small_item, table_of, unique_name
from tools.bench.dynamo.workloads import CONNECTIONS, Workload, get_item, main_workloads, put_item

# By workload, then by server.
Runs = dict[str, dict[str, list[Run]]]


def figures_of(runs: Runs, figure: Callable[[Run], float]) -> dict[str, dict[str, list[float]]]:
    return {
        work: {name: [figure(run) for run in each] for name, each in row.items()}
        for work, row in runs.items()
    }


def print_latencies(title: str, names: list[str], runs: Runs) -> None:
    def cell(each: list[Run]) -> str:
        median, p99 = middle(r.median * 1e6 for r in each), middle(r.p99 * 1e6 for r in each)
        return f"{median} / {p99}"

    rows = [
        [work, *(cell(row[name]) if row.get(name) else why_absent(row, name) for name in names)]
        for work, row in runs.items()
    ]
    print_table([f"{title}: median / p99, µs", *names], rows)


@contextmanager
def filled(bench: Bench, servers: list[Server]) -> Iterator[tuple[list[Server], list[Workload]]]:
    """The servers that took the tables, and the work for them."""
    items = [large_item(number) for number in range(bench.items)]
    indexed, plain, read_only = unique_name(), unique_name(), unique_name()
    ready = []
    with ExitStack() as stack:
        for server in servers:
            print(f"Filling {server.name}", file=sys.stderr)
            with bench.left_out_on_failure(server.name):
                for table in (indexed, plain, read_only):
                    stack.enter_context(table_of(server, table, items, indexed=table != plain))
                ready.append(server)
        beside_index = put_item("PutItem, indexed table", indexed, len(items))
        yield ready, [*main_workloads(read_only, plain, items), beside_index]


def compare(
    bench: Bench, title: str, servers: list[Server], workloads: list[Workload], connections: int
) -> Runs:
    runs = {
        workload.name: bench.in_turns(
            f"{title}: {workload.name}",
            {
                each.name: partial(bench.play_a_round, each, workload, connections)
                for each in servers
            },
        )
        for workload in workloads
    }
    names = [server.name for server in servers]
    by_cpu = figures_of(runs, lambda run: run.per_cpu_second)
    print_comparison(f"{title}: requests a second of server CPU", names, by_cpu)
    print_latencies(title, names, runs)
    return runs


def in_memory(bench: Bench) -> None:
    with bench.serving_in_memory() as started, filled(bench, started) as (servers, workloads):
        runs = compare(bench, "Memory, 16 connections", servers, workloads, CONNECTIONS)
        compare(bench, "Memory, 1 connection", servers, workloads, 1)
    if bench.chart:
        bench.chart.write_text(draw(figures_of(runs, lambda run: run.per_cpu_second)), "utf-8")


def on_disk(bench: Bench) -> None:
    """The syncs are counted too, which shows whether the durability is the same."""
    with ExitStack() as stack:
        counts = {}
        for program in [bench.growler("--data", "{data}", "--sync"), *bench.disk_peers]:
            count = Path(stack.enter_context(tempfile.TemporaryDirectory()), "syncs")
            count.write_bytes(bytes(8))
            preload = {
                "LD_PRELOAD": str(bench.tool("count_syncs.so")),
                "SYNC_COUNT_FILE": str(count),
            }
            with bench.left_out_on_failure(program.name):
                counts[stack.enter_context(program.started(bench.server_core, preload))[0]] = count
        servers, workloads = stack.enter_context(filled(bench, list(counts)))
        compare(bench, "Disk, 16 connections", servers, workloads, CONNECTIONS)

        def syncs_for_a_write(server: Server, workload: Workload) -> float:
            before = int.from_bytes(counts[server].read_bytes(), sys.byteorder)
            run = bench.play_a_round(server, workload, CONNECTIONS)
            after = int.from_bytes(counts[server].read_bytes(), sys.byteorder)
            return (after - before) / run.requests

        def cell(row: dict[str, list[float]], name: str) -> str:
            if not (syncs := row.get(name)):
                return why_absent(row, name)
            return spread([1 / each for each in syncs]) if all(syncs) else "no sync seen"

        rows = []
        for work in (each for each in workloads if each.writes):
            turns = {server.name: partial(syncs_for_a_write, server, work) for server in servers}
            syncs = bench.in_turns(f"Syncs: {work.name}", turns)
            rows.append([work.name, *(cell(syncs, server.name) for server in servers)])
        print_table(["Requests for each disk sync, 16 writers", *(s.name for s in servers)], rows)


def against_fixed_reply(bench: Bench) -> None:
    table, items = unique_name(), [small_item(number) for number in range(bench.items)]
    gets = get_item("GetItem, small item", table, items)
    reply = json.dumps({"Item": items[0]}, separators=(",", ":"))
    fixed = Program("Fixed reply", (str(bench.tool("fixed_reply")), "{port}", reply))
    unchecked = Workload(gets.name, gets.script, lambda _server, _run: None)
    with bench.serving([bench.growler(), fixed]) as (ours, bare), table_of(ours, table, items):
        turns = {
            ours.name: partial(bench.play_a_round, ours, gets, CONNECTIONS),
            bare.name: partial(bench.play_a_round, bare, unchecked, CONNECTIONS),
        }
        runs = {gets.name: bench.in_turns(gets.name, turns)}
    by_cpu = figures_of(runs, lambda run: run.per_cpu_second)
    print_comparison("Requests a second of server CPU", list(turns), by_cpu)
