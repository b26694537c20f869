"""Copying tables from one endpoint to another, without an SDK."""

import json
import os
import urllib.request
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]
SavedTables = list[tuple[Json, list[Json]]]

BATCH_ITEMS = 25
TABLE_SETTINGS = ["TableName", "AttributeDefinitions", "KeySchema", "StreamSpecification"]
INDEX_KINDS = {"GlobalSecondaryIndexes", "LocalSecondaryIndexes", "VectorIndexes"}
INDEX_SETTINGS = {"IndexName", "KeySchema", "Projection"}
INDEX_SETTINGS |= {"VectorAttribute", "Dimensions", "DistanceFunction", "SearchSchema"}


def post(url: str, request: Json, headers: dict[str, str] | None = None) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    message = urllib.request.Request(url, json.dumps(request).encode(), headers or {})
    with direct.open(message) as reply:
        return json.load(reply)


def call(url: str, operation: str, **request: Any) -> Any:
    return post(url, request, {"X-Amz-Target": f"DynamoDB_20120810.{operation}"})


def pages(url: str, operation: str, cursor: str, **request: Any) -> Iterator[Json]:
    while True:
        yield (page := call(url, operation, **request))
        if f"LastEvaluated{cursor}" not in page:
            return
        request[f"ExclusiveStart{cursor}"] = page[f"LastEvaluated{cursor}"]


def definition_of(table: Json) -> Json:
    definition = {name: table[name] for name in TABLE_SETTINGS if name in table}
    for kind in INDEX_KINDS & table.keys():
        definition[kind] = [
            {name: index[name] for name in INDEX_SETTINGS & index.keys()} for index in table[kind]
        ]
    return definition | {"BillingMode": "PAY_PER_REQUEST"}


def save(url: str) -> SavedTables:
    return [
        (
            definition_of(call(url, "DescribeTable", TableName=name)["Table"]),
            [item for page in pages(url, "Scan", "Key", TableName=name) for item in page["Items"]],
        )
        for listing in pages(url, "ListTables", "TableName")
        for name in listing["TableNames"]
    ]


def restore(tables: SavedTables) -> None:
    """Into $AWS_ENDPOINT_URL."""
    url = os.environ["AWS_ENDPOINT_URL"]
    for definition, items in tables:
        call(url, "CreateTable", **definition)
        for first in range(0, len(items), BATCH_ITEMS):
            puts = [{"PutRequest": {"Item": item}} for item in items[first : first + BATCH_ITEMS]]
            call(url, "BatchWriteItem", RequestItems={definition["TableName"]: puts})
