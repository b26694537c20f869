"""What a stream's reader sees of a restore or a reset: sequence numbers only ever rise."""

import signal
from contextlib import ExitStack, closing

import pytest

from tests.support.dynamodb import table
from tests.support.raw_client import RawClient
from tests.support.streams import iterator, keys_in, records, shard_of, stream

THINGS = table("things", "pk", types={"pk": "S"}, StreamSpecification=stream())
HOUR = 3600


@pytest.fixture
def connect():
    with ExitStack() as clients:
        yield lambda server: clients.enter_context(closing(RawClient(server.port)))


@pytest.fixture(params=["memory", "rocksdb", "chaos"])
def db(request, start_server, data_directory, connect):
    options = {
        "memory": [],
        "rocksdb": ["--data", data_directory],
        "chaos": ["--chaos", "1", "--faults", "none"],
    }
    client = connect(start_server(*options[request.param]))
    client("CreateTable", **THINGS)
    return client


def put(db, key):
    """Returns the sequence number of its record."""
    db("PutItem", TableName="things", Item={"pk": {"S": key}})
    page = records(db, shard_of(db, "things"))
    assert keys_in(page)[-1] == key
    return page[-1]["dynamodb"]["SequenceNumber"]


def assert_rising(numbers):
    assert numbers == sorted(set(numbers)) == sorted(numbers, key=int)
    assert all(21 <= len(number) <= 40 for number in numbers)


def test_numbers_rise_over_restores_and_resets_that_take_the_clock_back(db):
    numbers = [put(db, "kept")]
    db.admin("POST", "snapshots/early")
    for turn in range(12):
        db.advance_clock(HOUR)
        numbers.append(put(db, "undone"))
        if turn % 3 == 2:
            db.admin("POST", "reset")
            db("CreateTable", **THINGS)
        else:
            db.admin("POST", "snapshots/early/restore")
        numbers.append(put(db, "after"))
    assert_rising(numbers)


def test_restored_records_stay_as_they_were_and_new_ones_have_the_restored_time(db):
    shard = shard_of(db, "things")
    for name in ["first", "second"]:
        put(db, name)
        saved = records(db, shard)
        db.admin("POST", f"snapshots/{name}")
        db.advance_clock(HOUR)
        put(db, "undone")
        db.admin("POST", f"snapshots/{name}/restore")
        assert records(db, shard) == saved
    put(db, "after")
    created = records(db, shard)[-1]["dynamodb"]["ApproximateCreationDateTime"]
    assert created <= db.admin("GET", "clock")["now"]
    db.admin("POST", "snapshots/first/restore")
    assert records(db, shard) == saved[:1]
    db.admin("POST", "snapshots/second/restore")
    assert records(db, shard) == saved


def test_a_reader_goes_on_from_its_checkpoint_with_all_that_follows_the_restore(db):
    shard = shard_of(db, "things")
    checkpoints = [put(db, "kept")]
    db.admin("POST", "snapshots/early")
    for _ in range(2):
        db.advance_clock(HOUR)
        checkpoints.append(put(db, "undone"))
        db.admin("POST", "snapshots/early/restore")

    def after(number):
        return keys_in(records(db, shard, "AFTER_SEQUENCE_NUMBER", SequenceNumber=number))

    assert [after(number) for number in checkpoints] == [[]] * 3
    first = put(db, "a")
    put(db, "b")
    assert [after(number) for number in checkpoints] == [["a", "b"]] * 3
    assert after(first) == ["b"]
    unborn = {"ShardIteratorType": "AT_SEQUENCE_NUMBER", "SequenceNumber": str(int(first) + 10**20)}
    assert "Invalid SequenceNumber" in db.error("GetShardIterator", **shard, **unborn)[1]


def test_an_iterator_from_just_ahead_passes_no_record_by(db):
    db.admin("POST", "snapshots/early")
    db.advance_clock(0.9)
    put(db, "undone")
    latest = iterator(db, shard_of(db, "things"), "LATEST")
    db.admin("POST", "snapshots/early/restore")
    put(db, "after")
    assert keys_in(db("GetRecords", ShardIterator=latest)["Records"]) == ["after"]


def test_a_closed_stream_keeps_its_numbers(db):
    shard = shard_of(db, "things")
    put(db, "kept")
    db("DeleteTable", TableName="things")
    saved = records(db, shard), db("DescribeStream", StreamArn=shard["StreamArn"])
    db.admin("POST", "snapshots/closed")
    db.admin("POST", "snapshots/closed/restore")
    assert (records(db, shard), db("DescribeStream", StreamArn=shard["StreamArn"])) == saved


def test_numbers_rise_when_the_server_is_killed_around_a_restore(
    growler, start_server, data_directory, connect
):
    server = start_server("--data", data_directory)
    db = connect(server)
    db("CreateTable", **THINGS)
    db.admin("POST", "snapshots/early")
    numbers = []
    for _ in range(2):
        db.advance_clock(HOUR)
        numbers.append(put(db, "undone"))
        db.admin("POST", "snapshots/early/restore")
        server.stop(signal.SIGKILL)
        server = start_server("--data", data_directory)
        db = connect(server)
        numbers.append(put(db, "after"))
    assert_rising(numbers)
    db.admin("POST", "snapshots/late")
    assert server.stop() == 0
    assert growler("check", data_directory).returncode == 0
