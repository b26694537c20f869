"""What a user sees of a disk that refuses writes, of a damaged file, and of `growler check`."""

import json
import resource
import signal
import time
from contextlib import closing

import pytest

from tests.support.dynamodb import index, table
from tests.support.raw_client import RawClient
from tests.support.streams import keys_in, records, shard_of, stream

THINGS = table(
    "things",
    "pk",
    types={"pk": "S", "kind": "S"},
    GlobalSecondaryIndexes=[index("by-kind", "kind")],
    StreamSpecification=stream("KEYS_ONLY"),
)


def put(key):
    item = {"pk": {"S": key}, "kind": {"S": "k"}, "text": {"S": "payload " * 500}}
    return {"TableName": "things", "Item": item}


def fingerprint(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def filled(start_server, data_directory):
    """Two items in a table file and one in the log, after a clean stop."""
    for keys in (["a", "b"], ["c"]):
        server = start_server("--data", data_directory)
        with closing(RawClient(server.port)) as db:
            if "a" in keys:
                db("CreateTable", **THINGS)
            for key in keys:
                db("PutItem", **put(key))
        assert server.stop() == 0
    return data_directory


def test_writes_fail_clearly_and_resume_when_there_is_room(growler, server, data_directory):
    db = RawClient(server.port)
    db("CreateTable", **THINGS)
    db("PutItem", **put("before"))
    usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1000, usual[1]))
    for operation, request in [
        ("PutItem", put("refused")),
        ("DeleteTable", {"TableName": "things"}),
    ]:
        status, body = db.send(operation, request)
        assert status == 500
        assert "File too large" in body["message"]
        assert db("Scan", TableName="things", IndexName="by-kind")["Count"] == 1

    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
    deadline = time.monotonic() + 60
    while db.send("PutItem", put("after"))[0] != 200:
        assert time.monotonic() < deadline
    assert keys_in(records(db, shard_of(db, "things"))) == ["before", "after"]
    db.close()
    assert server.stop() == 0
    assert json.loads(growler("check", data_directory, "--json").stdout)["items"] == 2


def test_check_counts_what_it_verified_and_changes_nothing(growler, filled):
    before = fingerprint(filled)
    result = growler("check", filled)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == (
        f"{filled} is sound: 1 table, 0 backups, 3 items, 3 index entries, 3 log records, "
        "0 snapshots\n"
    )
    assert fingerprint(filled) == before


def test_export_changes_nothing(growler, filled):
    before = fingerprint(filled)
    assert (
        len(growler("export", "--data", filled, "--table", "things", "-").stdout.split("\n")) == 4
    )
    assert fingerprint(filled) == before


def test_check_does_not_pass_a_directory_that_lost_its_files(growler, filled):
    (filled / "GROWLER_FORMAT").rename(filled / "aside")
    assert growler("check", filled).returncode == 1
    (filled / "aside").rename(filled / "GROWLER_FORMAT")
    for file in (filled / "rocksdb").iterdir():
        file.unlink()
    result = growler("check", filled)
    assert result.returncode == 2
    assert "holds no database" in result.stderr


def test_check_says_when_a_directory_is_in_use_or_was_not_closed(growler, start_server, filled):
    server = start_server("--data", filled)
    result = growler("check", filled)
    assert result.returncode == 1
    assert "another Growler is using it" in result.stderr
    server.stop(signal.SIGKILL)
    report = json.loads(growler("check", filled, "--json").stdout)
    assert (report["sound"], report["closed_cleanly"], report["items"]) == (True, False, 3)


@pytest.mark.parametrize("name", ["missing", "."])
def test_check_refuses_what_is_no_data_directory(growler, tmp_path, name):
    result = growler("check", name, cwd=tmp_path)
    assert result.returncode == 2
    assert "is not a data directory" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("pattern", ["*.log", "MANIFEST-*", "CURRENT"])
def test_a_damaged_file_is_named_and_left_as_it_is(growler, filled, pattern):
    (file,) = (filled / "rocksdb").glob(pattern)
    file.write_bytes(file.read_bytes()[:-9])
    before = fingerprint(filled)
    checked = growler("check", filled)
    served = growler("serve", "--port", "0", "--data", filled, timeout=60)
    assert (checked.returncode, served.returncode) == (1, 1)
    assert f"problem: {file} has changed" in checked.stdout
    assert f"{file} has changed" in served.stderr
    assert fingerprint(filled) == before


def test_without_its_seal_a_log_that_lost_its_end_gives_what_is_left(growler, filled):
    (log,) = (filled / "rocksdb").glob("*.log")
    log.write_bytes(log.read_bytes()[:-9])
    (filled / "rocksdb/GROWLER_SEAL").unlink()
    exported = growler("export", "--data", filled, "--table", "things", "-")
    assert sorted(json.loads(line)["Item"]["pk"]["S"] for line in exported.stdout.splitlines()) == [
        "a",
        "b",
    ]


@pytest.mark.parametrize("fresh", [True, False])
def test_a_log_that_is_deleted_after_a_crash_is_missed(
    growler, start_server, filled, tmp_path, fresh
):
    data = tmp_path / "fresh" if fresh else filled
    server = start_server("--data", data)
    with closing(RawClient(server.port)) as db:
        db.new_table()
    server.stop(signal.SIGKILL)
    (log,) = (data / "rocksdb").glob("*.log")
    log.unlink()
    checked = growler("check", data)
    assert checked.returncode == 1
    assert "the write-ahead log (*.log) is missing" in checked.stdout
    assert growler("serve", "--port", "0", "--data", data, timeout=60).returncode == 1

    (data / "rocksdb/000001.log").touch()  # As the message advises.
    assert start_server("--data", data).stop() == 0
    assert json.loads(growler("check", data, "--json").stdout)["items"] == (0 if fresh else 3)


def test_a_damaged_item_is_an_error_and_never_a_reply(growler, filled):
    (file,) = (filled / "rocksdb").glob("*.sst")
    file.write_bytes(file.read_bytes().replace(b"payload", b"Payload"))
    checked = growler("check", filled)
    assert checked.returncode == 1
    assert file.name in checked.stdout
    served = growler("export", "--data", filled, "--table", "things", "-")
    assert served.returncode == 1
    assert "checksum mismatch" in served.stderr
    assert "Payload" not in served.stdout
