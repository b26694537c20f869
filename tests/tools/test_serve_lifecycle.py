"""How `growler serve` starts, refuses to start, and stops."""

import os
import signal
from contextlib import closing

import pytest

from tests.support.dynamodb import connect, table
from tests.support.http import Connection, request

THINGS = table("things", "id", types={"id": "S"})


def only_line_of_failure(done):
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM], ids=lambda s: s.name)
def test_a_signal_stops_the_server_though_connections_are_open(
    start_server, server, data_directory, stop_signal
):
    with (
        closing(Connection(server.port)) as silent,
        closing(Connection(server.port)) as stalled,
        closing(Connection(server.port)) as idle,
    ):
        stalled.send(request("ListTables", {})[:-1])
        assert idle.exchange(request("CreateTable", THINGS)).status == 200

        assert server.stop(stop_signal) == 0, server.log()
        assert idle.closed_by_server()
        assert silent.closed_by_server()

    restarted = start_server("--data", data_directory)
    assert connect(restarted.url).list_tables()["TableNames"] == ["things"]


@pytest.mark.parametrize(
    "start",
    ["POST /", "GET /v1/config", "GET /subjects", "GET /v1/community/checkpoints?tableIds=a"],
)
def test_a_request_that_has_begun_is_answered_after_the_signal(start_timeless, tmp_path, start):
    server = start_timeless("--warehouse", tmp_path)
    whole = request("ListTables", {}, "Expect: 100-continue", start=f"{start} HTTP/1.1")
    with closing(Connection(server.port)) as idle, closing(Connection(server.port)) as late:
        assert idle.exchange(request("ListTables", {})).status == 200
        assert late.exchange(whole.removesuffix(b"{}")).status == 100

        os.kill(server.pid, signal.SIGTERM)
        assert idle.closed_by_server()
        assert late.exchange(b"{}").status == 200
    assert server.wait() == 0, server.log()


def test_without_a_data_directory_each_server_starts_empty(start_server):
    first, second = connect(start_server().url), connect(start_server().url)
    first.create_table(**THINGS)
    assert first.list_tables()["TableNames"] == ["things"]
    assert second.list_tables()["TableNames"] == []


def test_a_busy_port_gets_one_line(growler, server):
    line = only_line_of_failure(growler("serve", "--port", server.port))
    assert str(server.port) in line
    assert "in use" in line


def test_a_locked_data_directory_gets_one_line(growler, dynamodb, data_directory):
    line = only_line_of_failure(growler("serve", "--port", 0, "--data", data_directory))
    assert str(data_directory) in line
    assert "another Growler is using it" in line
    dynamodb.create_table(**THINGS)
    assert dynamodb.list_tables()["TableNames"] == ["things"]


def test_other_files_in_the_data_directory_are_left_alone(start_server, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    assert start_server("--data", tmp_path).stop() == 0
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "GROWLER_FORMAT", "rocksdb"}
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("port", ["65536", "-1", "http"])
def test_an_impossible_port_is_bad_usage(growler, port):
    done = growler("serve", f"--port={port}")
    assert done.returncode == 2
    assert "--port" in done.stderr


def test_dynamodb_locals_flags_work(start_server, data_directory):
    harmless = ["-sharedDb", "-disableTelemetry", "-optimizeDbBeforeStartup", "-cors", "*"]
    server = start_server("-dbPath", data_directory, *harmless)
    connect(server.url).create_table(**THINGS)
    with closing(Connection(server.port)) as page:
        assert page.exchange(request("ListTables", {}, "Origin: null")).status == 200
    server.stop()
    for flags, names in [([f"-dbPath={data_directory}"], ["things"]), (["-inMemory"], [])]:
        assert connect(start_server(*flags).url).list_tables()["TableNames"] == names


def test_dynamodb_locals_port_help_and_version_flags_work(growler, server):
    assert str(server.port) in only_line_of_failure(growler("serve", "-port", server.port))
    assert "-inMemory" in growler("serve", "-help").stdout
    assert growler("serve", "-version").stdout == growler("--version").stdout


@pytest.mark.parametrize(
    "flags", [["-inMemory", "-dbPath", "new"], ["-sharedDb", "--isolate"]], ids=" ".join
)
def test_flags_that_contradict_each_other_are_bad_usage(growler, tmp_path, flags):
    done = growler("serve", "-port", 0, *flags, cwd=tmp_path, timeout=60)
    assert done.returncode == 2
    assert flags[0] in done.stderr
    assert flags[1] in done.stderr
    assert list(tmp_path.iterdir()) == []
