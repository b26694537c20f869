"""After kill -9 and a restart, every acknowledged write is there, and none is half there."""

import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import ConnectionError as NoConnection
from botocore.exceptions import HTTPClientError

from tests.support.dynamodb import connect, index, scan_all, table

WRITERS = 4
MAX_WRITES_BETWEEN_KILLS = 10_000
LEDGER = table(
    "ledger",
    "writer",
    "slot",
    types={"writer": "S", "slot": "N", "label": "S"},
    GlobalSecondaryIndexes=[index("by-label", "label")],
)


class Writer:
    """Writes to a partition of its own, and knows what that must hold: a label for each slot."""

    def __init__(self, name):
        self.name = name
        self.random = random.Random(name)
        self.sent = 0
        self.acknowledged = {}
        self.attempted = {}  # With the write that got no reply as well.

    def key(self, slot):
        return {"writer": {"S": self.name}, "slot": {"N": str(slot)}}

    def put(self, slot, label):
        self.attempted[slot] = label
        return {"TableName": "ledger", "Item": {**self.key(slot), "label": {"S": label}}}

    def update(self, slot, label):
        self.attempted[slot] = label
        return {
            "TableName": "ledger",
            "Key": self.key(slot),
            "UpdateExpression": "SET label = :label",
            "ExpressionAttributeValues": {":label": {"S": label}},
        }

    def delete(self, slot):
        del self.attempted[slot]
        return {"TableName": "ledger", "Key": self.key(slot)}

    def write(self, client):
        self.sent += 1
        new_slot, label = self.sent, f"{self.name}-{self.sent}"
        kind = self.random.choice(["put", "update", "delete", "transaction", "transaction"])
        if kind == "put" or len(self.attempted) < 2:
            client.put_item(**self.put(new_slot, label))
            return
        first, second = self.random.sample(sorted(self.attempted), 2)
        if kind == "update":
            client.update_item(**self.update(first, label))
        elif kind == "delete":
            client.delete_item(**self.delete(first))
        else:
            client.transact_write_items(
                TransactItems=[
                    {"Put": self.put(new_slot, label)},
                    {"Update": self.update(first, label)},
                    {"Delete": self.delete(second)},
                ]
            )

    def write_until_cut_off(self, client, enough_written):
        quota = self.random.randint(30, 60)
        try:
            for count in range(MAX_WRITES_BETWEEN_KILLS):
                self.write(client)
                self.acknowledged = dict(self.attempted)
                if count == quota:
                    enough_written.set()
        except (NoConnection, HTTPClientError):
            assert enough_written.is_set(), "the server went away before it was killed"
        else:
            pytest.fail("the server was never killed")
        finally:
            enough_written.set()

    def check_and_resume(self, items):
        own = (item for item in items if item["writer"]["S"] == self.name)
        stored = {int(item["slot"]["N"]): item["label"]["S"] for item in own}
        if stored != self.attempted:
            assert stored == self.acknowledged
        self.acknowledged, self.attempted = dict(stored), dict(stored)


def kill_under_load(server, writers):
    client = connect(server.url)
    events = [threading.Event() for _ in writers]
    with ThreadPoolExecutor(len(writers)) as threads:
        runs = [
            threads.submit(writer.write_until_cut_off, client, event)
            for writer, event in zip(writers, events, strict=True)
        ]
        for event in events:
            event.wait()
        assert server.stop(signal.SIGKILL) == -signal.SIGKILL
    for run in runs:
        run.result()


def in_key_order(items):
    return sorted(items, key=lambda item: (item["writer"]["S"], int(item["slot"]["N"])))


@pytest.mark.parametrize("kills", [4, pytest.param(60, marks=pytest.mark.full)])
@pytest.mark.parametrize("flags", [(), ("--sync",)], ids=["default", "sync"])
def test_acknowledged_writes_survive_kill(start_server, data_directory, flags, kills):
    server = start_server("--data", data_directory, *flags)
    connect(server.url).create_table(**LEDGER)
    writers = [Writer(f"w{number}") for number in range(WRITERS)]

    for _ in range(kills):
        kill_under_load(server, writers)
        server = start_server("--data", data_directory, *flags)
        client = connect(server.url)
        items = scan_all(client, TableName="ledger", ConsistentRead=True)
        for writer in writers:
            writer.check_and_resume(items)
        indexed = scan_all(client, TableName="ledger", IndexName="by-label")
        assert in_key_order(indexed) == in_key_order(items)


def test_a_transaction_token_survives_kill(start_server, server, dynamodb, data_directory):
    counter = {"TableName": "ledger", "Key": {"writer": {"S": "w"}, "slot": {"N": "0"}}}
    increment = {
        **counter,
        "UpdateExpression": "ADD n :one",
        "ExpressionAttributeValues": {":one": {"N": "1"}},
    }
    transaction = {"TransactItems": [{"Update": increment}], "ClientRequestToken": "once"}
    dynamodb.create_table(**LEDGER)
    dynamodb.transact_write_items(**transaction)
    server.stop(signal.SIGKILL)

    restarted = connect(start_server("--data", data_directory).url)
    assert restarted.get_item(**counter)["Item"]["n"] == {"N": "1"}
    restarted.transact_write_items(**transaction)
    assert restarted.get_item(**counter)["Item"]["n"] == {"N": "1"}
