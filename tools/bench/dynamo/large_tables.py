"""Large tables: how reads, memory and a drop grow with the table, and what long work holds up."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tools.bench.dynamo import tables
from tools.bench.dynamo.bench import Bench
from tools.bench.dynamo.figures import middle, print_table, ratios, rounded, spread
from tools.bench.dynamo.load import FIRST_SERIAL, SERIAL, Load, Run, script_of
from tools.bench.dynamo.servers import Server
from tools.bench.dynamo.tables import BATCH_ITEMS, Item
from tools.bench.dynamo.workloads import CONNECTIONS, Workload, reads, require

TABLE = "large"
TEXTS = 1024  # Enough different ones that a block of the disk does not compress to nothing.
IDLE_SHARE = 0.02
SCANNERS = 32  # More than the server has threads.
SELECT_PAGES = 10


def item_of(place: int, serial: int | str, line: int) -> Item:
    """Of 200 bytes. The serial names its partition, which one batch fills."""
    key = {"pk": {"S": str(serial)}, "sk": {"S": f"{place:02}"}}
    text = tables.random_text(160, line % TEXTS * BATCH_ITEMS + place)
    return key | {"tag": key["pk"], "text": {"S": text}}


def stored(place: int, serial: int) -> Item:
    return item_of(place, serial, serial - FIRST_SERIAL)


def fill(bench: Bench, server: Server, partitions: int) -> None:
    print(f"Filling a table with {partitions * BATCH_ITEMS:,} items", file=sys.stderr)
    server.call("CreateTable", **tables.definition(TABLE))
    batches = ([item_of(n, SERIAL, line) for n in range(BATCH_ITEMS)] for line in range(TEXTS))
    script = script_of(("BatchWriteItem", tables.batch_of(TABLE, batch)) for batch in batches)
    bench.client.play(server, script, Load(connections=4, requests=partitions))
    while True:  # Compactions go on after the last write.
        before = server.cpu_seconds()
        time.sleep(bench.seconds)
        if server.cpu_seconds() - before < IDLE_SHARE * bench.seconds:
            return


def point_reads() -> Workload:
    keys = ({"pk": {"S": SERIAL}, "sk": {"S": f"{place:02}"}} for place in range(BATCH_ITEMS))
    return reads(
        "GetItem", [("GetItem", {"TableName": TABLE, "Key": k}) for k in keys], "Item", stored
    )


def partition_reads() -> Workload:
    calls = [("Query", tables.query_of(TABLE, "pk", {"S": SERIAL}))]
    return reads(
        "Query of 25", calls, "Items", lambda _, s: [stored(n, s) for n in range(BATCH_ITEMS)]
    )


def scale(bench: Bench) -> None:
    """Partitions are stored in the order of their hashes, so consecutive ones lie anywhere."""
    sizes = {f"{n:,} items": n // BATCH_ITEMS for n in (bench.large_items, 10 * bench.large_items)}
    with bench.serving([bench.growler("--data", "{data}")] * 2) as started:
        servers = dict(zip(sizes, started, strict=True))
        for size, server in servers.items():
            fill(bench, server, sizes[size])

        def microseconds(size: str, workload: Workload) -> float:
            load = Load(CONNECTIONS, bench.seconds, wrap=sizes[size])
            return 1e6 / bench.play(servers[size], workload, load).per_cpu_second

        rows = []
        for work in (point_reads(), partition_reads()):
            times = bench.in_turns(work.name, {s: partial(microseconds, s, work) for s in sizes})
            if len(times) == len(sizes):
                small, large = times.values()
                figures = middle(small), middle(large), spread(ratios(large, small), "x")
                rows.append([f"{work.name}, µs of server CPU", *figures])
        drops = [rounded(milliseconds_to_drop(bench, server)) for server in started]
        peaks = [rounded(server.megabytes("VmHWM")) for server in started]
    rows += [["DeleteTable, ms", *drops, ""], ["Peak resident memory, MB", *peaks, ""]]
    print_table(["On disk", *sizes, "Ratio"], rows)


def milliseconds_to_drop(bench: Bench, server: Server) -> float:
    server.call("DescribeTable", TableName=TABLE)  # The first such call starts the workers.
    script = script_of([("DeleteTable", {"TableName": TABLE})])
    run = bench.client.play(server, script, Load(requests=1))
    left = server.call("ListTables")
    require(TABLE not in left["TableNames"], server, "a deleted table is listed", left)
    return run.slowest * 1000


def beside(bench: Bench, server: Server, work: Callable[[], object]) -> list[Run]:
    """Reads and writes on one connection, for as long as the work lasts."""
    key = {"pk": {"S": SERIAL}, "sk": {"S": "probe"}}
    put = {"TableName": TABLE, "Item": key | {"tag": key["pk"]}}
    get, peek = {"TableName": TABLE, "Key": key}, {"TableName": TABLE, "Limit": 1}
    script = script_of([("PutItem", put), ("GetItem", get), ("Scan", peek)])
    runs: list[Run] = []
    with ThreadPoolExecutor() as pool:
        working = pool.submit(work)
        while not runs or not working.done():
            load = Load(seconds=bench.seconds / 4, first=bench.new_serial())
            runs.append(bench.client.play(server, script, load))
        working.result()
    return runs


def scan(server: Server, items: int) -> None:
    """To the end, in parallel segments. The filter keeps the replies from loading this process."""

    def segment(number: int) -> int:
        request = {"TableName": TABLE, "Segment": number, "TotalSegments": SCANNERS}
        request["FilterExpression"] = "attribute_exists(absent)"
        scanned = 0
        while True:
            page = server.call("Scan", **request)
            scanned += int(page["ScannedCount"])
            if "LastEvaluatedKey" not in page:
                return scanned
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    with ThreadPoolExecutor(SCANNERS) as pool:
        total = sum(pool.map(segment, range(SCANNERS)))
    require(total >= items, server, "a scan passed items by", total)


def select(server: Server) -> None:
    """The first pages of a scan in PartiQL, which has no segments."""

    def pages(_: int) -> None:
        request = {"Statement": f"SELECT * FROM {TABLE} WHERE absent = 1"}
        for _page in range(SELECT_PAGES):
            page = server.call("ExecuteStatement", **request)
            require(page["Items"] == [], server, "a SELECT passed its filter by", page)
            if "NextToken" not in page:
                return
            request["NextToken"] = page["NextToken"]

    with ThreadPoolExecutor(SCANNERS) as pool:
        list(pool.map(pages, range(SCANNERS)))


def backfill(server: Server) -> None:
    server.call(
        "UpdateTable",
        TableName=TABLE,
        AttributeDefinitions=tables.string_attributes("tag", "sk"),
        GlobalSecondaryIndexUpdates=[{"Create": tables.index_definition()}],
    )
    tables.wait_until_active(server, TABLE)
    reply = server.call("Query", **tables.query_of(TABLE, "tag", {"S": str(FIRST_SERIAL)}))
    require(reply["Count"] == BATCH_ITEMS, server, "a filled index lacks items", reply)


def stalls(bench: Bench) -> None:
    """The server has all cores, since on one its threads could only take turns."""
    rows = []
    disk = ("--data", "{data}")
    for store, options in (("Memory", ()), ("Disk", disk), ("Disk, synced", (*disk, "--sync"))):
        with bench.growler(*options).started(set(bench.cores)) as (server, _):
            partitions = bench.large_items // BATCH_ITEMS
            fill(bench, server, partitions)
            for name, work in {
                "nothing": partial(time.sleep, bench.seconds),
                f"{SCANNERS} scans": partial(scan, server, partitions * BATCH_ITEMS),
                f"{SCANNERS} SELECTs": partial(select, server),
                "a backfill": partial(backfill, server),
            }.items():
                runs = beside(bench, server, work)
                latencies = [
                    middle(r.median * 1000 for r in runs),
                    middle(r.p99 * 1000 for r in runs),
                ]
                slowest = rounded(max(run.slowest for run in runs) * 1000)
                seconds = rounded(sum(run.wall for run in runs))
                rows.append([f"{store}, beside {name}", *latencies, slowest, seconds])
    title = f"GetItem, PutItem and Scan of 1, on {bench.large_items:,} items"
    print_table([title, "Median, ms", "p99, ms", "Slowest, ms", "Over seconds"], rows)
