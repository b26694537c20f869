"""Slow, idle and greedy clients leave `growler serve` serving, with 1 GB of memory."""

import resource
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from tests.support.dynamodb import table
from tests.support.http import Connection, head, request
from tests.support.memory_cap import MB
from tests.support.raw_client import RawClient

MAX_CONNECTIONS = 4096
LIST_TABLES = request("ListTables", {})
KEYS = [{"id": {"N": str(number)}} for number in range(40)]
GET_ONE = request("GetItem", {"TableName": "things", "Key": KEYS[0]})
GET_16_MB = request("BatchGetItem", {"RequestItems": {"things": {"Keys": KEYS}}})
SEND_8_MB = request("ListTables", b"{}".ljust(8 * MB))
PROMISE_16_MB = head("ListTables", f"Content-Length: {16 * MB}", "Expect: 100-continue")


@pytest.fixture(params=["memory", "disk"])
def store(request, data_directory):
    return ["--data", data_directory] if request.param == "disk" else []


@pytest.fixture
def many_descriptors():
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    if before[1] < 2 * MAX_CONNECTIONS:
        pytest.skip("ulimit -Hn is too low")
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * MAX_CONNECTIONS, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, before)


def with_large_items(server, keys=KEYS):
    with closing(RawClient(server.port)) as db:
        db("CreateTable", **table("things", "id", types={"id": "N"}))
        for key in keys:
            db("PutItem", TableName="things", Item={**key, "bytes": {"S": "x" * 400_000}})
    return server


def status_of(server, data):
    with closing(Connection(server.port)) as connection:
        return connection.exchange(data).status


def wait_until_served(server, data, status=200):
    """The server sees closed connections a moment after the client."""
    while (found := status_of(server, data)) != status:
        assert found == 503


def has_news(connection, seconds):
    return bool(select.select([connection.socket], [], [], seconds)[0])


def assert_busy(reply, cause):
    """SDKs try again after this."""
    assert reply.status == 503
    assert reply.json()["__type"].endswith("#InternalServerError")
    assert cause in reply.json()["message"]


@pytest.mark.usefixtures("many_descriptors")
def test_idle_connections_up_to_the_limit_and_past_it(start_capped, store, open_connection):
    server = start_capped(*store)
    idle = [open_connection(server) for _ in range(MAX_CONNECTIONS - 1)]
    last = open_connection(server)
    assert last.exchange(LIST_TABLES).status == 200

    assert_busy(open_connection(server).exchange(LIST_TABLES), "limit of 4096 connections")
    for surplus in [open_connection(server) for _ in range(1000)]:
        assert_busy(surplus.receive(), "limit of 4096 connections")
    assert idle[0].exchange(LIST_TABLES).status == 200
    last.close()
    wait_until_served(server, LIST_TABLES)


def test_unfinished_bodies_fill_the_buffers_and_no_more(start_capped, store, open_connection):
    server = with_large_items(start_capped(*store))
    stalled = [open_connection(server) for _ in range(8)]
    for connection in stalled:
        assert connection.exchange(PROMISE_16_MB).status == 100
        connection.send(b"{}".ljust(16 * MB - 1))

    for _ in range(5):
        assert_busy(open_connection(server).exchange(SEND_8_MB), "request was not read")
    chunks = head("ListTables", "Transfer-Encoding: chunked") + b"%x\r\n" % (8 * MB) + bytes(8 * MB)
    assert_busy(open_connection(server).exchange(chunks), "request was not read")
    assert status_of(server, request("ListTables", b"{}".ljust(MB))) == 200
    assert status_of(server, GET_16_MB) == 200

    for connection in stalled:
        assert connection.exchange(b" ").status == 200
    assert status_of(server, SEND_8_MB) == 200


def test_promised_bodies_take_no_room(start_capped, open_connection):
    server = start_capped()
    for _ in range(200):
        connection = open_connection(server)
        assert connection.exchange(PROMISE_16_MB).status == 100
        connection.send(b"{")
    assert status_of(server, SEND_8_MB) == 200


def test_unread_replies_fill_the_buffers_and_no_more(start_capped, open_connection):
    server = with_large_items(start_capped())
    deaf = [open_connection(server) for _ in range(9)]
    for connection in deaf:
        connection.send(GET_16_MB * 100)
        assert has_news(connection, None)

    assert_busy(open_connection(server).exchange(GET_16_MB), "reply was dropped")
    assert status_of(server, GET_ONE) == 200
    assert len(deaf[0].receive().json()["Responses"]["things"]) == len(KEYS)
    for connection in deaf:
        connection.close()
    wait_until_served(server, GET_16_MB)


@pytest.mark.usefixtures("many_descriptors")
def test_an_idle_connection_keeps_no_buffer(start_capped, open_connection):
    server = start_capped()
    long_target = request("ListTables", {}, start=f"POST /{'x' * 60_000} HTTP/1.1")
    for _ in range(2500):  # Their targets alone would fill the buffers.
        assert open_connection(server).exchange(long_target).status == 200
    assert status_of(server, SEND_8_MB) == 200


def test_all_workers_fit_under_the_cap(start_capped, store):
    server = with_large_items(start_capped(*store), KEYS[:3])
    scan = request("Scan", {"TableName": "things"})
    large = request("ListTables", b"{}".ljust(16 * MB))
    with ThreadPoolExecutor(32) as pool:
        statuses = pool.map(lambda data: status_of(server, data), [scan] * 64 + [large] * 7)
        assert set(statuses) == {200}


def test_each_wait_for_a_client_ends_at_the_timeout(start_capped, clock, open_connection):
    server = with_large_items(start_capped("--timeout", "2"))
    deaf, half_closed = open_connection(server), open_connection(server)
    for connection in (deaf, half_closed):
        connection.send(GET_16_MB * 10)
        assert has_news(connection, None)
    half_closed.socket.shutdown(socket.SHUT_WR)
    silent, idle, blank, slow_head, slow_body, busy = (open_connection(server) for _ in range(6))
    assert idle.exchange(LIST_TABLES).status == 200
    slow_head.send(b"POST / HTTP/1.1\r\nX-Pad: ")
    slow_body.send(head("ListTables", "Content-Length: 100000"))

    trickles = {slow_head: b"x", slow_body: b" ", blank: b"\r\n", silent: b"", idle: b""}
    while trickles := {each: data for each, data in trickles.items() if not has_news(each, 0.05)}:
        clock.tick()
        assert busy.exchange(LIST_TABLES).status == 200
        for connection, data in trickles.items():
            with suppress(ConnectionError):
                connection.send(data)

    for connection in (slow_head, slow_body):
        reply = connection.receive()
        assert reply.status == 408
        assert "within 2 s" in reply.json()["message"]
    assert silent.closed_by_server()
    assert idle.closed_by_server()
    assert busy.exchange(LIST_TABLES).status == 200
    # A connection that came later has timed out on each loop, so these two have.
    for connection in (deaf, half_closed):
        with suppress(ConnectionError):
            assert len(connection.receive().body) < 16_000_000


def test_a_timeout_of_0_is_none(start_capped, clock, open_connection):
    patient = open_connection(start_capped("--timeout", "0"))
    patient.send(LIST_TABLES[:-1])
    other = open_connection(start_capped("--timeout", "1"))
    while not has_news(other, 0.05):
        clock.tick()
    assert other.closed_by_server()
    assert patient.exchange(LIST_TABLES[-1:]).status == 200


def test_half_closed_connections_are_answered_and_closed(start_capped, open_connection):
    server = start_capped()
    for length in range(len(LIST_TABLES) + 1):
        connection = open_connection(server)
        connection.send(LIST_TABLES[:length])
        connection.socket.shutdown(socket.SHUT_WR)
        if length > 0:
            assert connection.receive().status == (200 if length == len(LIST_TABLES) else 400)
        assert connection.closed_by_server()


def test_a_head_may_have_64_kb(start_capped):
    def padded_to(size):
        bare = head("ListTables", "Content-Length: 2", "X-Pad: ")
        return head("ListTables", "Content-Length: 2", "X-Pad: " + "x" * (size - len(bare))) + b"{}"

    server = start_capped()
    assert status_of(server, padded_to(64 * 1024)) == 200
    assert status_of(server, padded_to(64 * 1024 + 1)) == 431
    chunked = head("ListTables", "Transfer-Encoding: chunked")
    assert status_of(server, chunked + b"2;" + b"x" * MB) == 431
    assert status_of(server, chunked + b"2\r\n{}\r\n0\r\n" + b"X-Pad: x\r\n" * 100_000) == 431


def test_access_keys_are_limited_in_number_and_length(start_capped, store):
    server = start_capped(*store, "--isolate", "--max-keys", "2")

    def as_key(key):
        return closing(RawClient(server.port, key))

    with as_key("k" * 1025) as db:
        assert "at most 1024 bytes" in db.invalid("ListTables")
    for key in ["one", "k" * 1024, "one", None]:
        with as_key(key) as db:
            assert db("ListTables") == {"TableNames": []}
    with as_key("three") as db:
        assert "limit of 2 access keys" in db.invalid("ListTables")
        assert "limit of 2 access keys" in db.admin("POST", "reset", status=400)["message"]
