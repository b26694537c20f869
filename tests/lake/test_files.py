"""Extra files, lookups, where tail starts, and what expiry deletes."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.feeds import create, event
from tests.support.lake import path_of


def extras_of(lake):
    return path_of(lake.table().properties["growler.lake.extras"])


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def test_a_flush_writes_a_sorted_data_file_whose_record_names_its_extra_files(lake):
    ids = [3, -1, 2, 3]
    lake.ingest([create(id=n, v=i) for i, n in enumerate(ids)], "--key=id", "--index=v")
    [record] = lake.data_files()
    assert pq.read_table(path_of(record["file"])).to_pydict() == {"id": [-1, 2, 3], "v": [1, 2, 3]}
    extras, names = extras_of(lake), record["extra-files"]
    assert not extras.is_relative_to(path_of(lake.table().location()))
    assert pq.read_table(extras / names["changelog"]).to_pydict() == {
        "_change_type": ["+I", "+I", "+I", "-U", "+U"],
        "_change_ordinal": [0, 1, 2, 3, 4],
        "id": [3, -1, 2, 3, 3],
        "v": [0, 1, 2, 0, 3],
    }
    [(_, index)] = names["indexes"]
    assert {extras / index, extras / names["key-index"]} < files_in(extras)
    lake.catalog().purge_table(lake.name)
    assert files_in(lake.warehouse) == set()


def test_an_update_touches_only_its_bucket_and_reads_no_data_file(lake):
    lake.ingest([create(id=n, v=0) for n in (5, 15, 25)], "--key=id", "--bucket-step=10")
    before, extras = lake.data_files(), extras_of(lake)
    for record in before:
        path_of(record["file"]).unlink()
    for record in before[::2]:
        (extras / record["extra-files"]["key-index"]).unlink()
    lake.ingest([event("u", {"id": 15, "v": 0}, {"id": 15, "v": 1})])
    buckets = {bucket["number"]: len(bucket["files"]) for bucket in lake.ledger()["buckets"]}
    assert buckets == {0: 1, 10: 3, 20: 1}


def test_get_reads_only_the_data_files_that_an_index_names(lake):
    cities = ["Oslo", "Lima", "Rome", "Oslo"]
    rows = [{"shop": "a", "id": n, "city": city} for n, city in enumerate(cities)]
    moved = rows[0] | {"city": "Kyiv"}
    feed = [create(**row) for row in (*rows, moved)]
    lake.ingest(feed, "--key=shop,id", "--index=city", "--batch=1")
    for record in lake.data_files()[:3]:
        path_of(record["file"]).unlink()
    assert lake.ok("get", "shop=a", "id=0") == [moved]
    assert lake.ok("get", "city=Oslo") == [rows[3]]
    assert lake.ok("get", "city=Osl") == lake.ok("get", "shop=b") == []
    assert "No such file" in lake.run("get", "city=Lima").stderr
    assert "has no column 'town'" in lake.run("get", "town=Lima").stderr


def test_compaction_builds_an_index_that_was_added_later(lake):
    lake.ingest([create(id=n, v=n % 2) for n in range(40_000)], "--key=id")
    lake.ingest([], "--index=v")
    assert lake.ok("compact") == [{"files_removed": 1, "files_added": 1}]
    assert lake.ok("compact") == [{"files_removed": 0, "files_added": 0}]
    assert len(lake.data_files()[0]["extra-files"]["indexes"]) == 1
    assert lake.ok("get", "id=39999") == [{"id": 39999, "v": 1}]
    assert len(lake.ok("get", "v=1")) == 20_000


@pytest.mark.parametrize("ending", ["keys", "ledger.json", "-1.parquet"])
def test_a_damaged_file_is_named(lake, ending):
    lake.ingest([create(id=1)], "--key=id")
    [path] = lake.warehouse.rglob(f"*{ending}")
    path.write_bytes(bytes(byte ^ (i == 16) << 7 for i, byte in enumerate(path.read_bytes())))
    done = lake.run("get", "id=1")
    assert (done.returncode, path.name in done.stderr) == (1, True), done.stderr


def test_tail_starts_anywhere_and_fails_where_changes_have_expired(lake):
    lake.ingest([create(id=n) for n in range(6)], "--key=id", "--batch=2")
    first, second, _ = (snapshot.snapshot_id for snapshot in lake.table().snapshots())

    def ordinals(*options):
        return [line["ordinal"] for line in lake.ok("tail", *options)]

    assert ordinals("--from", second) == [2, 3, 4, 5]
    assert ordinals("--from-ordinal=3") == [3, 4, 5]
    assert ordinals("--from=now") == ordinals("--from-ordinal=6") == []
    assert lake.ok("expire", "--keep=2")[0]["snapshots_expired"] == 1
    assert len(list(extras_of(lake).glob("*.changelog.parquet"))) == 2
    assert ordinals("--from=oldest") == ordinals("--from-ordinal=2") == [2, 3, 4, 5]
    for options, cause in (([], "Changes 0 to 1 of"), (["--from", first], "has expired")):
        done = lake.run("tail", *options)
        assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True), done.stderr


def test_a_consumer_is_told_of_a_rollback(lake):
    lake.ingest([create(id=1), create(id=2)], "--key=id", "--batch=1")
    table = lake.table()
    with lake.running("tail", "--follow") as tail:
        assert [json.loads(tail.stdout.readline())["ordinal"] for _ in range(2)] == [0, 1]
        table.manage_snapshots().rollback_to_snapshot(table.snapshots()[0].snapshot_id).commit()
        assert (tail.wait(), "was rolled back" in tail.stderr.read()) == (1, True)
    kept, undone = (snapshot.snapshot_id for snapshot in table.snapshots())
    lake.ingest([create(id=7), create(id=8)])
    assert "is not in the history" in lake.run("tail", "--from", undone, "--from-ordinal=2").stderr
    lake.ok("expire", "--keep=2")
    assert [row["id"] for _, row in lake.changes("--from", kept, "--from-ordinal=1")] == [7, 8]


@pytest.mark.parametrize("expires_first", [False, True])
def test_an_ordinal_that_a_rollback_reused_is_no_place_to_resume(lake, expires_first):
    lake.ingest([create(id=n) for n in range(3)], "--key=id", "--batch=1")
    table = lake.table()
    table.manage_snapshots().rollback_to_snapshot(table.snapshots()[0].snapshot_id).commit()
    if expires_first:
        lake.ok("expire", "--keep=1")
    lake.ingest([create(id=n) for n in range(10, 14)], "--batch=2")
    lake.ok("expire", "--keep=2")
    for ordinal in (2, 3):
        done = lake.run("tail", "--from-ordinal", ordinal)
        assert (done.returncode, done.stdout, "was rolled back" in done.stderr) == (1, "", True)
    lines = lake.ok("tail", "--from-ordinal=1")
    assert [line["row"]["id"] for line in lines] == [10, 11, 12, 13]
    assert lake.ok("tail", "--from", lines[0]["snapshot_id"], "--from-ordinal=2") == lines[1:]
    # Where the undone snapshots had expired, nothing tells how far they went.
    assert lake.run("tail", "--from-ordinal=4").returncode == expires_first


def test_expiry_keeps_what_a_tag_needs_and_tidies_after_another_engine(lake):
    lake.ingest([create(id=n % 2, v=n) for n in range(4)], "--key=id", "--batch=1")
    table = lake.table()
    ids = [snapshot.snapshot_id for snapshot in table.snapshots()]
    table.manage_snapshots().create_tag(ids[1], "kept").commit()
    lake.ok("compact")
    lake.table().maintenance.expire_snapshots().by_ids([ids[0], *ids[2:]]).commit()
    stranger = path_of(table.location()) / "data/00000-stranger.parquet"
    stranger.touch()
    assert lake.ok("expire", "--keep=1")[0]["snapshots_expired"] == 0
    assert lake.table().scan(snapshot_id=ids[1]).to_arrow().num_rows == 2
    assert lake.rows() == [{"id": 0, "v": 2}, {"id": 1, "v": 3}]
    assert len(files_in(stranger.parent) - {stranger}) == len(files_in(stranger.parent)) - 1 == 3
    assert len(list(extras_of(lake).glob("*.ledger.json"))) == 2


def test_many_small_commits_are_tidied_as_they_go(lake):
    lake.ingest([create(id=0, v=0)], "--key=id")
    lake.set_properties({"growler.lake.max-snapshots": "10"})
    lake.ingest([create(id=n % 7, v=n) for n in range(1, 70)], "--batch=1")
    assert len(lake.ledger()["buckets"][0]["files"]) <= 52
    assert len(lake.table().snapshots()) < 60
    assert lake.rows() == [{"id": n % 7, "v": n} for n in range(63, 70)]


@pytest.mark.parametrize("merges", [False, True])
def test_tail_streams_the_appends_of_another_engine(lake, merges):
    catalog, batches = lake.catalog(), [pa.table({"n": [n, n - 1]}) for n in (9, 5, 7)]
    catalog.create_namespace("shop")
    merging = {"commit.manifest-merge.enabled": merges, "commit.manifest.min-count-to-merge": 2}
    table = catalog.create_table(lake.name, batches[0].schema, properties=merging)
    for batch in batches:
        table.append(batch)
    assert [row["n"] for _, row in lake.changes()] == [9, 8, 5, 4, 7, 6]
    assert [row["n"] for _, row in lake.changes("--from-ordinal=3")] == [4, 7, 6]
    with lake.editing_metadata() as metadata:
        del metadata["snapshots"][0]["summary"]["total-records"]
    assert len(lake.changes()) == 6
    table.refresh().delete("n = 9")
    assert "another engine's overwrite, which has no changelog" in lake.run("tail").stderr
    assert "was not made by growler lake ingest" in lake.refusal([create(n=1)], "--key=n")
