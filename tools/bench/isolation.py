"""Times the server's routes for tests, as the table in docs/reference/performance.md.

Run it from the root, with the tests' Python: python -m tools.bench.isolation build/growler
"""

import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.dynamodb import index
from tests.support.raw_client import RawClient
from tests.support.server import Server

ROUNDS = 21


def put(db: RawClient, table: str, first: int, count: int) -> None:
    items = [
        {"pk": {"S": str(number)}, "tag": {"S": str(number % 10)}, "text": {"S": "x" * 200}}
        for number in range(first, first + count)
    ]
    db("BatchWriteItem", RequestItems={table: [{"PutRequest": {"Item": item}} for item in items]})


def milliseconds(db: RawClient, route: str) -> float:
    start = time.perf_counter()
    db.admin("POST", route)
    return (time.perf_counter() - start) * 1000


def measure(db: RawClient, items: int) -> list[float]:
    table = db.new_table(types={"tag": "S"}, GlobalSecondaryIndexes=[index("by-tag", "tag")])
    for first in range(0, items, 25):
        put(db, table, first, 25)
    rounds = []
    for number in range(ROUNDS):
        save, restore = f"snapshots/{number}", f"snapshots/{number}/restore"
        times = [milliseconds(db, save)]
        put(db, table, items, 10)
        rounds.append(times + [milliseconds(db, route) for route in (restore, "reset", restore)])
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def main(binary: Path) -> None:
    print("| Store | Items | Snapshot | Restore after 10 writes | Reset | Restore after a reset |")
    print("|---|---|---|---|---|---|")
    for store in ("memory", "`--data`"):
        for items in (100, 1000, 10_000):
            with tempfile.TemporaryDirectory() as data:
                arguments = [] if store == "memory" else ["--data", data]
                with closing(Server(binary, *arguments)) as server:
                    server.wait_until_ready()
                    with closing(RawClient(server.port)) as db:
                        cells = " | ".join(f"{median:.1f}" for median in measure(db, items))
            print(f"| {store} | {items:,} | {cells} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
