"""python actor.py timer, lease, timed or swallow. The same program is here for each runtime."""

import sys
import threading
import time
from contextlib import suppress

import boto3

db = boto3.client("dynamodb")


def get(name: str) -> int:
    reply = db.get_item(TableName="things", Key={"id": {"S": name}}, ConsistentRead=True)
    return int(reply["Item"]["v"]["N"])


def put(name: str, value: int) -> None:
    db.put_item(TableName="things", Item={"id": {"S": name}, "v": {"N": str(value)}})


def increment() -> None:
    put("n", get("n") + 1)


if sys.argv[1] == "timer":
    threading.Timer(0.7, increment).start()
    increment()
elif sys.argv[1] == "lease":
    while get("ends") > time.time():
        time.sleep(60)
    put("taken", int(time.time()))
elif sys.argv[1] == "timed":
    start = time.monotonic()
    get("n")
    put("n", int(time.monotonic() - start))
    put("taken", int(time.time()))
else:
    with suppress(db.exceptions.ClientError):
        put("n", 1)
