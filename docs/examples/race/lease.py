"""python lease.py NAME adds 1 to a counter in one of three ways, under a lock with a lease."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import boto3

db = boto3.client("dynamodb")
Refused = db.exceptions.ConditionalCheckFailedException
LEASE_SECONDS = 30


def update(name: str, action: str, condition: str = "", **numbers: int) -> Any:
    return db.update_item(
        TableName="jobs",
        Key={"id": {"S": name}},
        UpdateExpression=action,
        ExpressionAttributeValues={f":{key}": {"N": str(n)} for key, n in numbers.items()},
        ReturnValues="ALL_NEW",
        **({"ConditionExpression": condition} if condition else {}),
    )["Attributes"]


def read() -> int:
    reply = db.get_item(TableName="jobs", Key={"id": {"S": "counter"}}, ConsistentRead=True)
    return int(reply["Item"]["n"]["N"])


@contextmanager
def lock() -> Iterator[int]:
    """Gives the holder a fencing token, which is larger than that of any earlier holder."""
    while True:
        now = int(time.time())
        try:
            free = "attribute_not_exists(ends) OR ends < :now"
            take = "SET ends = :ends ADD fence :one"
            item = update("lock", take, free, now=now, ends=now + LEASE_SECONDS, one=1)
            break
        except Refused:
            time.sleep(5)
    token = int(item["fence"]["N"])
    try:
        yield token
    finally:
        with suppress(Refused):
            update("lock", "REMOVE ends", "fence = :token", token=token)


def unfenced() -> None:
    with lock():
        update("counter", "SET n = :n", n=read() + 1)


def fenced_write() -> None:
    with lock() as token:
        change = "SET n = :n, fence = :token"
        update("counter", change, "fence <= :token", n=read() + 1, token=token)


def fenced() -> None:
    with lock() as token:
        item = update("counter", "SET fence = :token", "fence < :token", token=token)
        update("counter", "SET n = :n", "fence = :token", n=int(item["n"]["N"]) + 1, token=token)


def setup() -> None:
    db.create_table(
        TableName="jobs",
        KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    update("counter", "SET n = :zero, fence = :zero", zero=0)


def check() -> None:
    results = json.loads(Path(os.environ["GROWLER_RESULTS"]).read_text())
    successes = sum(result["status"] == 0 for result in results.values())
    if (n := read()) != successes:
        sys.exit(f"{successes} actors succeeded, and the counter is {n}")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
