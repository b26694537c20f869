"""What `growler serve` logs, and that it serves whatever becomes of its standard streams."""

import os
import re
import signal
import subprocess
from contextlib import closing

import pytest

from tests.support.http import request
from tests.support.raw_client import RawClient

ALWAYS_THROTTLED = ["--chaos", "1", "--faults", "throttle", "--fault-odds", "1"]
LIST_TABLES = request("ListTables", {})


@pytest.fixture
def pipe():
    """The reading end and the writing end."""
    reading, writing = os.pipe()
    with open(reading) as reader, open(writing, "w") as writer:  # noqa: PTH123 - no paths.
        yield reader, writer


def test_a_log_that_nobody_reads_holds_up_neither_requests_nor_the_exit(
    start_server, open_connection, pipe
):
    server = start_server(*ALWAYS_THROTTLED, stderr=pipe[1])
    connection = open_connection(server)
    for _ in range(3000):  # Their lines would fill the pipe twice.
        assert connection.exchange(LIST_TABLES).status == 400
    assert server.stop() == 0
    assert pipe[0].readline().startswith("chaos: request 1 (ListTables): throttle")


def test_a_late_reader_is_told_how_many_lines_it_missed(start_server, data_directory, pipe):
    reader, writer = pipe
    server = start_server("--data", data_directory, "--isolate", stderr=writer)
    with closing(RawClient(server.port, "k" * 1000)) as db:
        for _ in range(1500):
            db.admin("DELETE", "snapshots/none", status=404)
        kept = 0
        while "DELETE" in (line := reader.readline()):
            kept += 1
        assert line == f"growler: lines dropped while the log was not read: {1500 - kept}\n"
        db.admin("POST", "reset")
        assert "/_growler/reset" in reader.readline()


def test_the_server_outlives_the_reader_of_its_log(start_server, open_connection, pipe):
    pipe[0].close()
    server = start_server(*ALWAYS_THROTTLED, stderr=pipe[1])
    assert open_connection(server).exchange(LIST_TABLES).status == 400
    assert server.stop() == 0


@pytest.mark.parametrize("stored", [True, False])
def test_each_route_that_can_destroy_stored_data_is_logged(start_server, data_directory, stored):
    server = start_server("--isolate", *(["--data", data_directory] if stored else []))
    changes = ["POST snapshots/s", "POST reset", "POST snapshots/s/restore", "DELETE snapshots/s"]
    with closing(RawClient(server.port, "ada\x9b")) as db:
        for change in [*changes, "GET snapshots", "GET clock"]:
            db.admin(*change.split())
        db.advance_clock(60)
    where = re.escape(f"on {data_directory} for the access key ada\\x9b")
    line = rf"growler: \d{{4}}-\d\d-\d\dT\d\d:\d\d:\d\dZ (\w+) /_growler/(\S+) {where}(?:: .*)?"
    logged = [" ".join(re.fullmatch(line, each).groups()) for each in server.log().splitlines()]
    assert logged == ([*changes, "POST clock"] if stored else [])


def test_exit_on_eof_stops_the_server_when_its_input_ends(start_server, open_connection, pipe):
    reader, writer = pipe
    server = start_server("--exit-on-eof", stdin=reader)
    print("ignored" * 100, file=writer, flush=True)
    assert open_connection(server).exchange(LIST_TABLES).status == 200
    writer.close()
    assert server.wait() == 0
    assert start_server("--exit-on-eof", stdin=subprocess.DEVNULL).wait() == 0


def test_exit_on_eof_leaves_the_signals_as_they_were(start_server, pipe):
    assert start_server("--exit-on-eof", stdin=pipe[0]).stop(signal.SIGINT) == 0
