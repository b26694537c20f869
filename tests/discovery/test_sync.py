"""Uploaders, the receiver and the figures."""

import hashlib
import http.client
import json
import os
import signal
import subprocess
import threading
import time
import uuid
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.hudi import FILE_BYTES, HudiTable, metadata_of, time_of
from tests.support.rest import RestClient
from tests.support.survey import configuration, iceberg_table


class Tap:
    """Stands before a receiver. `fault(path)` may change the lake, or give a status."""

    def __init__(self, port):
        self.calls = []
        self.fault = lambda _path: None
        tap = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                tap.calls.append((self.command, self.path, self.headers, body))
                status, reply = tap.fault(self.path), b""
                if status is None:
                    with closing(http.client.HTTPConnection("127.0.0.1", port)) as onward:
                        onward.request(self.command, self.path, body, dict(self.headers))
                        response = onward.getresponse()
                        status, reply = response.status, response.read()
                self.send_response_only(status)
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_POST = do_PUT = relay  # noqa: N815 - the base class's names.

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()

    def bodies(self, ending):
        return [json.loads(body) for _, path, _, body in self.calls if path.endswith(ending)]


@pytest.fixture
def tap(server):
    tap = Tap(server.port)
    with tap.server:
        yield tap
        tap.server.shutdown()


@pytest.fixture(params=[1, 2])
def hudi(request, tmp_path):
    return HudiTable(tmp_path / "lake/t", request.param)


@pytest.fixture
def sync(survey, tap, tmp_path):
    """Runs once, and gives how many files it sent."""

    def run(**settings):
        file = configuration(tmp_path / "lake.yaml", {"basePaths": ["lake"]}, **settings)
        return survey.ok("sync", "--config", file, "--once", "--receiver", tap.url)[0]["files_sent"]

    return run


@pytest.fixture
def commits(survey, server):
    def count():
        table = survey.figures("--endpoint", server.url)["t"]
        assert table["bytes"] == FILE_BYTES * table["details"]["commits"]
        return table["details"]["commits"]

    return count


def test_no_commit_is_lost_to_archiving_between_runs(hudi, sync, commits):
    hudi.commit(1, 2, 3)
    hudi.archive(1)
    sync()
    assert (commits(), sync()) == (3, 0)
    for first, file in [(4, 1), (8, 2), (12, 10)]:
        hudi.commit(*range(first, first + 4))
        hudi.archive(*range(max(2, first - 1), first + 3), file=file)
        sync()
        assert (commits(), sync()) == (first + 3, 0)


def test_no_commit_is_lost_to_archiving_during_a_run(hudi, sync, commits, tap):
    def archive_once(path):
        if path.endswith("upload-urls"):
            hudi.archive(1, 2)
            tap.fault = lambda _path: None

    hudi.commit(1, 2, 3)
    tap.fault = archive_once
    sync()
    assert commits() == 3


@pytest.mark.parametrize(("strategy", "seen"), [("BLOCK", 1), ("CONTINUE", 3)])
def test_an_incomplete_instant_is_sent_once_it_completes(hudi, sync, commits, strategy, seen):
    settings = {"uploadStrategy": f"{strategy}_ON_INCOMPLETE_COMMIT"}
    hudi.commit(1, 3, 4)
    hudi.begin(2)
    sync(**settings)
    assert commits() == seen
    hudi.commit(2)
    sync(**settings)
    assert (commits(), sync(**settings)) == (4, 0)


def test_an_instant_with_an_earlier_time_than_one_that_was_sent_counts(hudi, sync, commits):
    for minute, number in enumerate([5, 3, 4, 6, 1], 1):
        hudi.commit(number)
        for file in hudi.active.glob(f"{time_of(number)}*"):
            os.utime(file, (60 * minute, 60 * minute))
        assert (sync(), commits(), sync()) == (1 + 3, minute, 0)


def test_totals_are_estimates_if_the_timeline_shows_a_gap(survey, tmp_path):
    whole, cut, bare = (HudiTable(tmp_path / name) for name in ("whole", "cut", "bare"))
    update = metadata_of(3)
    update["partitionToWriteStats"]["p"][0]["prevCommit"] = time_of(2)
    for table in (whole, cut, bare):
        table.complete(3, "commit", json.dumps(update).encode())
    whole.archive(1)
    whole.archive(2, file=2)
    cut.archive(2, file=2)
    figures = survey.figures(tmp_path)
    assert (figures["whole"]["estimates"], figures["whole"]["warnings"]) == (["last_commit"], [])
    for name in ("cut", "bare"):
        assert {"bytes", "records", "files", "growth_bytes"} < set(figures[name]["estimates"])
        assert "lacks earlier commits" in figures[name]["warnings"][0]


@pytest.mark.parametrize("file", ["hoodie.properties", "timeline/history/_version_"])
def test_a_malformed_version_is_named(survey, tmp_path, file):
    table = HudiTable(tmp_path / "t", layout=2)
    table.archive(1)
    path = table.path / ".hoodie" / file
    path.write_text(path.read_text().strip() + "x")
    done = survey.run("report", tmp_path)
    assert (done.returncode, "must be a whole number, not " in done.stderr) == (1, True)


def test_a_total_that_is_no_whole_number_is_unknown(survey, tmp_path):
    summary = {"operation": "append", "total-files-size": "12 GB", "total-records": "1e6"}
    snapshot = {"snapshot-id": 1, "timestamp-ms": 1, "manifest-list": "/l.avro", "summary": summary}
    iceberg_table(tmp_path / "t", "v1", snapshots=[snapshot], **{"current-snapshot-id": 1})
    table = survey.figures(tmp_path)["t"]
    assert (table["bytes"], table["records"], len(table["warnings"])) == (None, None, 1)


def test_a_restore_undoes_commits_that_were_sent(hudi, sync, commits):
    hudi.commit(1, 2)
    sync()
    hudi.restore(3, undone=2)
    sync()
    assert commits() == 1


@pytest.mark.parametrize(("operation", "left"), [("COMPACT", 2), ("UPSERT", 1)])
def test_a_rollback_undoes_a_write_but_not_a_compaction_that_ran_again(
    hudi, sync, commits, operation, left
):
    hudi.commit(1)
    hudi.complete(2, "commit", json.dumps(metadata_of(2) | {"operationType": operation}).encode())
    hudi.complete(3, "rollback", json.dumps({"commitsRollback": [time_of(2)]}).encode())
    sync()
    assert commits() == left


def test_a_report_of_the_lake_itself_waits_for_no_instant(survey, hudi):
    hudi.begin(1)
    hudi.commit(2)
    assert survey.figures(hudi.path)["t"]["files"] == 1


def test_files_that_were_read_half_written_are_named_until_they_are_whole(
    survey, sync, server, tmp_path
):
    table = HudiTable(tmp_path / "lake/t")
    table.archive(1)
    table.archive(2)
    [log] = table.archived.iterdir()
    whole = log.read_bytes()
    log.write_bytes(whole[:-20])
    table.complete(3, "commit", b"{")
    sync()
    figures = survey.figures("--endpoint", server.url)["t"]
    assert (figures["files"], len(figures["warnings"])) == (1, 2)
    log.write_bytes(whole)
    table.archive(3)
    sync()
    figures = survey.figures("--endpoint", server.url)["t"]
    assert (figures["files"], figures["warnings"]) == (3, [])


def test_a_file_over_a_request_s_limit_is_sent_and_a_new_id_replaces_the_old(
    survey, server, tmp_path
):
    table = HudiTable(tmp_path / "t")
    survey.ok("sync", table.path, "--receiver", server.url)
    table.complete(1, "commit", json.dumps(metadata_of(1)).encode() + b" " * 17 * 2**20)
    file = configuration(tmp_path / "lake.yaml", {"basePaths": "t#new"})
    survey.ok("sync", "--config", file, "--once", "--receiver", server.url)
    [figures] = survey.ok("report", "--endpoint", server.url)
    assert (figures["table_id"], figures["files"]) == ("new", 1)


def test_a_run_that_fails_resumes_at_its_checkpoint(survey, hudi, sync, commits, tap):
    hudi.commit(*range(1, 15))
    tap.fault = lambda path: 403 if time_of(9) in path else None
    done = survey.run("sync", hudi.path, "--receiver", tap.url)
    assert (done.returncode, "HTTP 403" in done.stderr) == (1, True)
    faults = iter([503, 500])
    tap.fault = lambda _path: next(faults, None)
    assert (sync(), commits()) == (1 + 8 * 3, 14)


def test_the_calls_are_those_of_the_protocol(survey, tap, tmp_path):
    table = HudiTable(tmp_path / "lake/t")
    table.commit(1, 2)
    file = configuration(
        tmp_path / "lake.yaml",
        {"name": "db", "basePaths": ["lake"]},
        jobRunMode="ONCE",
        presignedUrlRequestBatchSizeActiveTimeline=5,
    )
    (tmp_path / "keys.yaml").write_text("{projectId: p, apiKey: k, apiSecret: s, userId: u}")
    client = {"onehouseClientConfig": {"file": "keys.yaml"}}
    file.write_text(json.dumps(json.loads(file.read_text()) | client))
    survey.ok("sync", "--config", file, "--receiver", tap.url)

    digest = hashlib.md5(f"{table.path.as_uri()}/".encode()).digest()
    table_id = str(uuid.UUID(bytes=digest, version=3))
    assert tap.calls[0][:2] == ("GET", f"/v1/community/checkpoints?tableIds={table_id}")
    described = {"tableId": table_id, "tableName": "t", "tableType": "COPY_ON_WRITE"}
    described |= {"lakeName": "main", "databaseName": "db", "tableBasePath": table.path.as_uri()}
    assert tap.bodies("/initialize-tables") == [{"tables": [described]}]
    states = ["commit", "commit.requested", "inflight"]
    first, second = ([f"{time_of(n)}.{state}" for state in states] for n in (1, 2))
    batches = [body["commitInstants"] for body in tap.bodies("/upload-urls")]
    assert batches == [["hoodie.properties", *first], second]
    assert json.loads(tap.bodies("/checkpoint")[-1]["checkpoint"]) == {
        "batchId": 2,
        "checkpointTimestamp": 0,
        "lastUploadedFile": second[0],
        "firstIncompleteCommitFile": "",
        "archivedCommitsProcessed": True,
        "lastArchivedManifestVersion": 0,
    }
    for method, _, headers, _ in tap.calls:
        assert headers["x-onehouse-api-secret"] == (None if method == "PUT" else "s")


def test_a_bad_table_or_file_stops_nothing_else(survey, server, tmp_path):
    (HudiTable(tmp_path / "lake/bare", 2).path / ".hoodie/hoodie.properties").write_text("")
    (iceberg_table(tmp_path / "lake/torn") / "metadata/v1.metadata.json").write_text("{")
    iceberg_table(tmp_path / "lake/fine", "v1")
    table = HudiTable(tmp_path / "lake/t")
    table.commit(1, 3)
    table.complete(2, "commit", b"Obj\x01?")
    done = survey.run("sync", tmp_path / "lake", "--receiver", server.url)
    assert (done.returncode, json.loads(done.stdout)["failed"]) == (1, 2)
    figures = survey.figures("--endpoint", server.url)
    assert (figures["fine"]["bytes"], figures["torn"]["bytes"]) == (0, None)
    assert (figures["t"]["files"], "bytes" in figures["t"]["estimates"]) == (2, True)
    assert f"{time_of(2)}.commit" in figures["t"]["warnings"][0]


def test_following_finds_new_tables_and_commits_until_interrupted(survey, server, tmp_path):
    table = HudiTable(tmp_path / "lake/t")
    command = survey.command(
        "sync", tmp_path / "lake", "--follow", "--interval=1", "--receiver", server.url
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert json.loads(process.stdout.readline())["tables"] == 1
            table.commit(1)
            iceberg_table(tmp_path / "staged", "v1").rename(tmp_path / "lake/u")
            while json.loads(process.stdout.readline())["tables"] < 2:
                pass
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    figures = survey.figures("--endpoint", server.url)
    assert (figures["t"]["files"], figures["u"]["files"]) == (1, 0)


def test_iceberg_s_growth_and_estimates(survey, tmp_path):
    def snapshot(number, days_ago, size, **more):
        totals = {"total-files-size": size, "total-records": 5, "total-data-files": 3, **more}
        return {
            "snapshot-id": number,
            "parent-snapshot-id": number - 1,
            "timestamp-ms": int((time.time() - days_ago * 86400) * 1000),
            "manifest-list": "/list.avro",
            "summary": {"operation": "append"} | {key: str(n) for key, n in totals.items()},
        }

    last = {"total-delete-files": 1, "added-records": 2}
    snapshots = [snapshot(1, 30, 100), snapshot(2, 9, 300), snapshot(3, 1, 1000, **last)]
    log = [{key: each[key] for key in ("snapshot-id", "timestamp-ms")} for each in snapshots]
    members = {"snapshots": snapshots, "snapshot-log": log, "current-snapshot-id": 3}
    iceberg_table(tmp_path / "t", "v1", **members)
    table = survey.figures(tmp_path)["t"]
    assert (table["growth_bytes"], table["mean_file_bytes"]) == (700, 250)
    assert (table["estimates"], table["history"][-1]["deltas"]) == (
        ["records"],
        {"added-records": 2},
    )
    table = survey.figures(tmp_path, "--days=60")["t"]
    assert (table["growth_bytes"], "growth_bytes" in table["estimates"]) == (900, True)


def test_a_commit_of_many_files_is_kept_whole_and_outlives_the_server(
    survey, server, data_directory, tmp_path
):
    stats = [{"fileId": uuid.uuid4().hex, "path": "p", "fileSizeInBytes": 1} for _ in range(30_000)]
    metadata = json.dumps({"partitionToWriteStats": {"p": stats}})
    HudiTable(tmp_path / "lake/t").complete(1, "commit", metadata.encode())
    survey.ok("sync", tmp_path / "lake", "--receiver", server.url)
    server.stop()
    assert survey.figures("--data", data_directory)["t"]["files"] == 30_000


def test_the_receiver_s_url_is_explicit(survey, tmp_path):
    done = survey.run("sync", tmp_path)
    assert (done.returncode, "There is no default" in done.stderr) == (2, True)


def test_the_receiver_needs_the_token_or_its_own_signature(survey, start_server, tmp_path):
    server = start_server("--token", "s3cret")
    HudiTable(tmp_path / "t")
    assert "HTTP 401" in survey.run("sync", tmp_path, "--receiver", server.url).stderr
    survey.ok("sync", tmp_path, "--receiver", server.url, "--token", "s3cret")
    with closing(RestClient(server.port)) as client:

        def call(path, body=None):
            secret = {"x-onehouse-api-secret": "s3cret"}
            return client.request("POST" if body else "GET", f"community/{path}", body, secret)

        formats = {"a": None, "b": "ICEBERG", "c": "TABLE_FORMAT_HUDI", "d": "DELTA", "e": 1}
        tables = [{"tableId": name, "tableFormat": value} for name, value in formats.items()]
        answers = call("initialize-tables", {"tables": tables}).json()["response"]
        assert [bool(answer["error"]) for answer in answers] == [False] * 3 + [True] * 2
        known = call("checkpoints?tableIds=a&tableIds=d").json()
        assert known == {"checkpoints": [{"tableId": "a", "checkpoint": ""}]}
        assert call("d/upload-urls", {"commitInstants": ["1.commit"]}).status == 404
        [url] = call("a/upload-urls", {"commitInstants": ["1.commit"]}).json()["uploadUrls"]
        path = url.removeprefix(f"{server.url}/v1/")
        for changed in (path.replace("1.commit", "2.commit"), path[:-1], path.split("&sig")[0]):
            assert client.request("PUT", changed, b"{}").status == 403
        assert client.request("PUT", path, b"{}").status == 200
