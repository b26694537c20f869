"""The HTTP workloads, each with the check of its answers."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tools.bench.dynamo.load import SERIAL, Call, Run, script_of
from tools.bench.dynamo.servers import BenchError, Server
from tools.bench.dynamo.tables import PARTITION_ITEMS, Item, key_of, large_item, query_of

CONNECTIONS = 16
TRANSACTION_ITEMS = 10
# Each script then has a whole number of lines for each connection, so no two write one item.
ITEMS_STEP = CONNECTIONS * PARTITION_ITEMS
WRITES_READ_BACK = 20


@dataclass(frozen=True)
class Workload:
    name: str
    script: bytes
    check: Callable[[Server, Run], None]  # Raises BenchError.
    writes: bool = False


def require(holds: bool, server: Server, fault: str, reply: Any) -> None:
    if not holds:
        raise BenchError(f"{server.name}: {fault}: {str(reply)[:300]}")


def reads(name: str, calls: list[Call], member: str, right: Callable[[int, int], Any]) -> Workload:
    """right(line, serial) is what the reply's member must hold."""

    def check(server: Server, run: Run) -> None:
        for number, text in run.samples.items():
            expected = right(number % len(calls), run.load.first + number % run.load.wrap)
            try:
                found = json.loads(text).get(member)
            except (ValueError, AttributeError):
                found = None
            require(found == expected, server, f"a wrong answer to {name}", text)
        shortest, longest = run.reply_lengths
        require(shortest == longest, server, f"answers to {name} vary in length", run.reply_lengths)

    return Workload(name, script_of(calls), check)


def writes(name: str, table: str, calls: list[Call], written: list[list[int]]) -> Workload:
    """Each line gives its serial, as their version, to the items that `written` lists for it."""

    def check(server: Server, run: Run) -> None:
        serials = ((line, run.last_serial(line, len(calls))) for line in range(len(calls)))
        expected = [(item, serial) for line, serial in serials if serial for item in written[line]]
        for number, serial in random.sample(expected, min(WRITES_READ_BACK, len(expected))):
            reply = server.call("GetItem", TableName=table, Key=key_of(number), ConsistentRead=True)
            stored = reply.get("Item") == large_item(number, serial)
            require(stored, server, f"an answered {name} is not stored", reply)

    return Workload(name, script_of(calls), check, writes=True)


def shuffled(count: int) -> list[int]:
    return random.Random(1).sample(range(count), count)


def get_item(name: str, table: str, items: list[Item]) -> Workload:
    order = shuffled(len(items))
    calls = [("GetItem", {"TableName": table, "Key": key_of(number)}) for number in order]
    return reads(name, calls, "Item", lambda line, _: items[order[line]])


def query(name: str, table: str, items: list[Item], attribute: str) -> Workload:
    starts = [number * PARTITION_ITEMS for number in shuffled(len(items) // PARTITION_ITEMS)]
    calls = [("Query", query_of(table, attribute, items[start][attribute])) for start in starts]
    return reads(name, calls, "Items", lambda line, _: items[starts[line] :][:PARTITION_ITEMS])


def put_of(table: str, number: int) -> dict[str, Any]:
    """The item differs each time, so that no server can skip the write."""
    return {"TableName": table, "Item": large_item(number, SERIAL)}


def put_item(name: str, table: str, count: int) -> Workload:
    order = shuffled(count)
    calls = [("PutItem", put_of(table, number)) for number in order]
    return writes(name, table, calls, [[number] for number in order])


def update_item(table: str, count: int) -> Workload:
    order = shuffled(count)
    request = {
        "TableName": table,
        "UpdateExpression": "SET #version = :next",
        "ConditionExpression": "attribute_exists(pk) AND #version < :next",
        "ExpressionAttributeNames": {"#version": "version"},
        "ExpressionAttributeValues": {":next": {"N": SERIAL}},
    }
    calls = [("UpdateItem", request | {"Key": key_of(number)}) for number in order]
    return writes("Conditional UpdateItem", table, calls, [[number] for number in order])


def transaction(table: str, count: int) -> Workload:
    order = shuffled(count)
    groups = [order[at : at + TRANSACTION_ITEMS] for at in range(0, count, TRANSACTION_ITEMS)]
    token = {"ClientRequestToken": f"{table}-{SERIAL}"}  # SDKs always send one.
    calls = [
        (
            "TransactWriteItems",
            token | {"TransactItems": [{"Put": put_of(table, n)} for n in group]},
        )
        for group in groups
    ]
    return writes("Transaction of 10 puts", table, calls, groups)


def main_workloads(read_table: str, write_table: str, items: list[Item]) -> list[Workload]:
    return [
        get_item("GetItem", read_table, items),
        put_item("PutItem", write_table, len(items)),
        update_item(write_table, len(items)),
        query("Query of 50, table", read_table, items, "pk"),
        query("Query of 50, index", read_table, items, "tag"),
        transaction(write_table, len(items)),
    ]
