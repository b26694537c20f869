"""The tables and items that the workloads use."""

import random
import string
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from tools.bench.dynamo.load import FIRST_SERIAL
from tools.bench.dynamo.servers import BenchError, Server

PARTITION_ITEMS = 50
BATCH_ITEMS = 25
INDEX = "by-tag"
ACTIVE_SECONDS = 600

Item = dict[str, dict[str, str]]


def unique_name() -> str:
    return f"growler-bench-{uuid.uuid4().hex[:8]}"


def key_of(number: int) -> Item:
    """All keys are as long, and so are all right replies to a read."""
    partition, place = divmod(number, PARTITION_ITEMS)
    return {"pk": {"S": f"user#{partition:06}"}, "sk": {"S": f"order#{place:06}"}}


@cache
def random_text(length: int, seed: int) -> str:
    return "".join(random.Random(seed).choices(string.ascii_letters + " ", k=length))


def small_item(number: int, version: int | str = FIRST_SERIAL) -> Item:
    key = key_of(number)
    return key | {"tag": key["pk"], "version": {"N": str(version)}}


def large_item(number: int, version: int | str = FIRST_SERIAL) -> Item:
    """1 KB as DynamoDB counts, most of it in ten strings."""
    texts = {f"field{n}": {"S": random_text(90, number * 10 + n)} for n in range(10)}
    return small_item(number, version) | texts


def key_schema(partition: str) -> list[dict[str, str]]:
    return [
        {"AttributeName": partition, "KeyType": "HASH"},
        {"AttributeName": "sk", "KeyType": "RANGE"},
    ]


def string_attributes(*names: str) -> list[dict[str, str]]:
    return [{"AttributeName": name, "AttributeType": "S"} for name in names]


def index_definition() -> dict[str, Any]:
    projection = {"ProjectionType": "ALL"}
    return {"IndexName": INDEX, "KeySchema": key_schema("tag"), "Projection": projection}


def definition(table: str, indexed: bool = False) -> dict[str, Any]:
    return {
        "TableName": table,
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": key_schema("pk"),
        "AttributeDefinitions": string_attributes("pk", "sk", *["tag"] * indexed),
    } | ({"GlobalSecondaryIndexes": [index_definition()]} if indexed else {})


def batch_of(table: str, items: list[Item]) -> dict[str, Any]:
    return {"RequestItems": {table: [{"PutRequest": {"Item": item}} for item in items]}}


def query_of(table: str, attribute: str, value: dict[str, str]) -> dict[str, Any]:
    return {
        "TableName": table,
        "KeyConditionExpression": "#key = :key",
        "ExpressionAttributeNames": {"#key": attribute},
        "ExpressionAttributeValues": {":key": value},
    } | ({"IndexName": INDEX} if attribute == "tag" else {})


def is_active(server: Server, table: str) -> bool:
    found = server.call("DescribeTable", TableName=table)["Table"]
    indexes = [index["IndexStatus"] for index in found.get("GlobalSecondaryIndexes", [])]
    return {found["TableStatus"], *indexes} == {"ACTIVE"}


def wait_until_active(server: Server, table: str) -> None:
    deadline = time.monotonic() + ACTIVE_SECONDS
    while not is_active(server, table):
        if time.monotonic() > deadline:
            raise BenchError(f"{server.name}: the table {table} did not become active")
        time.sleep(0.05)


@contextmanager
def deleted_at_the_end(server: Server, table: str) -> Iterator[None]:
    try:
        yield
    finally:
        with suppress(BenchError):  # The failure that led here says more.
            server.call("DeleteTable", TableName=table)


@contextmanager
def table_of(
    server: Server, table: str, items: list[Item], indexed: bool = False
) -> Iterator[None]:
    server.call("CreateTable", **definition(table, indexed))
    with deleted_at_the_end(server, table):
        wait_until_active(server, table)
        for first in range(0, len(items), BATCH_ITEMS):
            server.call("BatchWriteItem", **batch_of(table, items[first : first + BATCH_ITEMS]))
        yield
