"""What some clients do must not stop `growler serve` from serving the others."""

import json
import resource
import select
import time
from contextlib import ExitStack, closing

import pytest

from tests.support.dynamodb import index, table
from tests.support.http import Connection, request

LIST_TABLES = request("ListTables", {})


@pytest.fixture
def open_connection():
    with ExitStack() as connections:
        yield lambda server: connections.enter_context(closing(Connection(server.port)))


def descriptor_limit(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def call(connection, operation, **body):
    reply = connection.exchange(request(operation, body))
    assert reply.status == 200, reply.body
    return reply.json()


def has_answer(connection):
    return bool(select.select([connection.socket], [], [], 0)[0])


def fill_for(connection, name, seconds):
    """Bounded by time, so that indexing the items takes about as long in any build."""
    item = {"id": {"N": "%d"}, "group": {"S": "a"}, "list": {"L": [{"NULL": True}] * 20_000}}
    body = json.dumps({"TableName": name, "Item": item}).encode()
    deadline = time.monotonic() + seconds
    while (now := time.monotonic()) < deadline:
        assert connection.exchange(request("PutItem", body % int(now * 1e6))).status == 200


def test_a_low_soft_limit_on_descriptors_is_raised(start_server, open_connection):
    server = start_server(preexec_fn=descriptor_limit(64, 512))
    for _ in range(100):
        assert open_connection(server).exchange(LIST_TABLES).status == 200


def test_idle_connections_leave_descriptors_for_storage(
    start_server, data_directory, open_connection
):
    server = start_server("--data", data_directory, preexec_fn=descriptor_limit(128, 128))
    writer = open_connection(server)
    call(writer, "CreateTable", **table("things", "id", types={"id": "N"}))
    *idle, last = [open_connection(server) for _ in range(128)]
    last.send(LIST_TABLES)

    # More than a memtable, so that RocksDB must open files.
    for number in range(200):
        item = {"id": {"N": str(number)}, "text": {"S": "x" * 400_000}}
        call(writer, "PutItem", TableName="things", Item=item)

    assert not has_answer(last)
    for connection in idle:
        connection.close()
    assert last.receive().status == 200


def test_writes_that_wait_for_an_index_hold_up_nothing_else(start_server, open_connection):
    server = start_server()
    manager, bystander = open_connection(server), open_connection(server)
    for name in ("busy", "other"):
        call(manager, "CreateTable", **table(name, "id", types={"id": "N"}))
    fill_for(manager, "busy", seconds=3)
    # More than the server has threads.
    writers = [open_connection(server) for _ in range(40)]

    change = {
        "TableName": "busy",
        "AttributeDefinitions": [{"AttributeName": "group", "AttributeType": "S"}],
        "GlobalSecondaryIndexUpdates": [{"Create": index("by-group", "group")}],
    }
    manager.send(request("UpdateTable", change))
    for number, writer in enumerate(writers):
        call(bystander, "ListTables")
        late = {"id": {"N": f"-{number + 1}"}, "group": {"S": "late"}}
        writer.send(request("PutItem", {"TableName": "busy", "Item": late}))
    call(bystander, "PutItem", TableName="other", Item={"id": {"N": "1"}})
    assert call(bystander, "Scan", TableName="other")["Count"] == 1
    assert not has_answer(manager)

    assert {connection.receive().status for connection in [manager, *writers]} == {200}
    indexed = call(
        bystander,
        "Query",
        TableName="busy",
        IndexName="by-group",
        KeyConditionExpression="#group = :late",
        ExpressionAttributeNames={"#group": "group"},
        ExpressionAttributeValues={":late": {"S": "late"}},
    )
    assert indexed["Count"] == len(writers)
