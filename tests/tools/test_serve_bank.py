"""The threaded server keeps a bank's transfers linearizable, whatever else it is doing.

tools/sanitize --full also runs the memory case against a server built with ThreadSanitizer.
"""

import json
import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.dynamodb import new_index, table
from tests.support.raw_client import RawClient
from tests.support.streams import records, shard_of, stream


@pytest.fixture
def run_bank(growler_binary):
    client = Path(
        os.environ.get("GROWLER_BANK_CLIENT", growler_binary.parent / "tests/bank_client")
    )

    def run(server, *arguments):
        command = [client, server.url, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def open_bank(server):
    with closing(RawClient(server.port)) as db:
        db("CreateTable", **table("bank", "id", types={"id": "N"}, StreamSpecification=stream()))


def read_around(db):
    db("Scan", TableName="bank")
    db("DescribeTable", TableName="bank")
    db("ExecuteStatement", Statement="SELECT * FROM bank WHERE id = 1")
    records(db, shard_of(db, "bank"), Limit=20)


def manage_around(db):
    db("UpdateTable", TableName="bank", **new_index("by-owner", "owner"))
    backup = db("CreateBackup", TableName="bank", BackupName="nightly")["BackupDetails"]
    db.admin("POST", "snapshots/latest")
    db.advance_clock(1)
    db("DeleteBackup", BackupArn=backup["BackupArn"])
    dropped = [{"Delete": {"IndexName": "by-owner"}}]
    db("UpdateTable", TableName="bank", GlobalSecondaryIndexUpdates=dropped)


def repeat(work, port, done):
    with closing(RawClient(port)) as db:
        work(db)
        while not done.wait(0.02):
            work(db)


@pytest.mark.parametrize("rounds", [15, pytest.param(300, marks=pytest.mark.full)])
@pytest.mark.parametrize("store", ["memory", "rocksdb", "sync"])
def test_transfers_are_linearizable(start_server, data_directory, run_bank, store, rounds):
    on_disk = ["--data", data_directory]
    server = start_server(*{"memory": [], "rocksdb": on_disk, "sync": [*on_disk, "--sync"]}[store])
    open_bank(server)
    done = threading.Event()
    with ThreadPoolExecutor() as threads:
        others = [
            threads.submit(repeat, work, server.port, done) for work in (read_around, manage_around)
        ]
        try:
            result = run_bank(server, rounds)
        finally:
            done.set()
    assert result.returncode == 0, result.stdout + result.stderr + server.log()
    for other in others:
        other.result()
    counts = json.loads(result.stdout)
    assert counts["overlapped"] > 0
    assert 0 < counts["refused"] < counts["calls"] / 2


def test_stale_reads_are_found_not_to_be_linearizable(start_timeless, data_directory, run_bank):
    calm = start_timeless("--data", data_directory)  # Under chaos, a new table may not be found.
    open_bank(calm)
    calm.stop()
    chaos = ["--chaos", "1", "--faults", "stale-read", "--fault-odds", "2"]
    server = start_timeless("--data", data_directory, *chaos)
    assert run_bank(server, 1).returncode == 0
    result = run_bank(server, 10, "eventual")
    assert result.returncode == 1
    assert "is not linearizable" in result.stdout
