"""Which snapshots and refs expiry keeps. PyIceberg makes the refs, and Java is asked too."""

import json

import pyarrow as pa
import pytest

from tests.support.feeds import create
from tests.support.lake import path_of

DAY = 24 * 60 * 60 * 1000
MAX_AGE = "history.expire.max-snapshot-age-ms"
MAX_REF_AGE = "history.expire.max-ref-age-ms"
MIN_COUNT = "history.expire.min-snapshots-to-keep"
MAX_COUNT = "growler.lake.max-snapshots"


def snapshot_ids(lake):
    return [snapshot.snapshot_id for snapshot in lake.table().snapshots()]


@pytest.fixture
def ids(lake):
    """Snapshots 0 to 7, of which each adds a row. Number N is 7.5 - N days old."""
    lake.ingest([create(id=n) for n in range(8)], "--key=id", "--batch=1")
    with lake.editing_metadata() as metadata:
        for number, snapshot in enumerate(metadata["snapshots"]):
            snapshot["timestamp-ms"] -= int((7.5 - number) * DAY)
    return snapshot_ids(lake)


def add_refs(lake, ids, refs):
    for name, (number, settings) in refs.items():
        manager = lake.table().manage_snapshots()
        add = manager.create_tag if name == "tag" else manager.create_branch
        add(ids[number], name, **settings).commit()


def assert_readable(lake, ids):
    table = lake.table()
    for snapshot in table.snapshots():
        rows = table.scan(snapshot_id=snapshot.snapshot_id).to_arrow().num_rows
        assert rows == ids.index(snapshot.snapshot_id) + 1


@pytest.mark.parametrize(
    ("properties", "refs", "kept", "refs_left"),
    [
        ({}, {"main": (7, {"min_snapshots_to_keep": 7})}, "1234567", ""),
        ({MAX_AGE: DAY}, {"main": (7, {"max_snapshot_age_ms": 3 * DAY})}, "567", ""),
        (
            {MIN_COUNT: 6},
            {"main": (7, {"max_snapshot_age_ms": 1, "max_ref_age_ms": 1})},
            "234567",
            "",
        ),
        ({MAX_AGE: DAY}, {"audit": (3, {"min_snapshots_to_keep": 3})}, "1237", "audit"),
        ({MAX_AGE: DAY}, {"audit": (3, {"max_snapshot_age_ms": 6 * DAY})}, "237", "audit"),
        ({MAX_AGE: DAY, MIN_COUNT: 2}, {"audit": (3, {}), "tag": (0, {})}, "02367", "audit tag"),
        ({MAX_AGE: DAY}, {"tag": (2, {"max_ref_age_ms": 5 * DAY})}, "7", ""),
        (
            {MAX_AGE: DAY, MAX_REF_AGE: DAY},
            {"audit": (4, {"min_snapshots_to_keep": 2}), "tag": (2, {"max_ref_age_ms": 6 * DAY})},
            "27",
            "tag",
        ),
        # After a rollback, those that it left behind do not count towards the minimum.
        ({MAX_AGE: DAY, MIN_COUNT: 3}, {"main": (4, {})}, "2347", ""),
    ],
)
def test_expiry_keeps_what_java_keeps(lake, ids, java_process, properties, refs, kept, refs_left):
    lake.set_properties(properties)
    add_refs(lake, ids, refs)
    by_java = java_process("would-expire", lake.server.url, lake.name)
    [counts] = lake.ok("expire")
    assert snapshot_ids(lake) == [ids[int(number)] for number in kept]
    assert set(ids) - set(snapshot_ids(lake)) == set(by_java)
    assert counts["snapshots_expired"] == len(by_java)
    assert set(lake.table().refs()) == {"main", *refs_left.split()}
    assert_readable(lake, ids)


@pytest.mark.parametrize(
    ("properties", "refs", "options", "kept"),
    [
        ({MAX_COUNT: 2}, {"audit": (5, {})}, [], "4567"),
        ({MAX_COUNT: 2}, {"main": (7, {"max_snapshot_age_ms": 4 * DAY})}, [], "4567"),
        ({MIN_COUNT: 8}, {"audit": (3, {"min_snapshots_to_keep": 3})}, ["--keep=1"], "1237"),
        ({}, {"main": (7, {"min_snapshots_to_keep": 1}), "audit": (3, {})}, ["--keep=2"], "2367"),
    ],
)
def test_a_count_does_not_cut_into_a_branch_s_own_retention(
    lake, ids, properties, refs, options, kept
):
    lake.set_properties(properties)
    add_refs(lake, ids, refs)
    lake.ok("expire", *options)
    assert snapshot_ids(lake) == [ids[int(number)] for number in kept]


@pytest.mark.parametrize(("properties", "expired"), [({}, 2), ({MAX_AGE: 30 * DAY}, 0)])
def test_the_default_count_yields_to_an_age_that_the_table_sets(lake, properties, expired):
    lake.ingest([create(id=1)], "--key=id")
    lake.set_properties(properties)
    with lake.editing_metadata() as metadata:
        [last] = metadata["snapshots"]
        earlier = [last | {"snapshot-id": n, "parent-snapshot-id": n - 1} for n in range(1, 5002)]
        metadata["snapshots"] = [*earlier, last | {"parent-snapshot-id": 5001}]
    assert lake.ok("expire")[0]["snapshots_expired"] == expired


def test_ingest_s_own_expiry_keeps_a_branch_s_snapshots(lake, ids):
    add_refs(lake, ids, {"audit": (3, {"min_snapshots_to_keep": 3})})
    lake.ingest([create(id=n) for n in range(8, 58)], "--batch=1", f"--property={MAX_COUNT}=1")
    assert [each for each in ids if each in snapshot_ids(lake)] == ids[1:4]


def test_a_branch_that_another_engine_wrote_keeps_its_files_and_no_others(lake, ids):
    add_refs(lake, ids, {"audit": (1, {})})
    table = lake.table()
    table.append(pa.table({"id": [100]}, table.schema().as_arrow()), branch="audit")
    lake.ok("compact")
    lake.ok("expire", "--keep=1")
    table = lake.table()
    on_branch = table.scan(snapshot_id=table.refs()["audit"].snapshot_id).to_arrow()
    assert sorted(on_branch["id"].to_pylist()) == [0, 1, 100]
    assert len(lake.rows()) == 8
    assert len(list(path_of(table.location()).glob("data/*.parquet"))) == 3 + 1


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (MAX_AGE, "7d"),
        (MAX_AGE, "6.048e8"),
        (MAX_AGE, "-1"),
        (MAX_REF_AGE, "9223372036854775808"),
        (MIN_COUNT, "1,000"),
        (MAX_COUNT, "2k"),
        (MAX_COUNT, "0"),
    ],
)
def test_a_malformed_setting_is_named_before_anything_is_lost_and_can_be_repaired(lake, key, value):
    feed = [create(id=n) for n in range(4)]
    refusals = [lake.refusal(feed, "--key=id", f"--property={key}={value}")]
    assert not list(lake.warehouse.rglob("*.json"))
    lake.ingest(feed[:3], "--key=id", "--batch=1")
    lake.set_properties({key: value})
    refusals += [
        lake.run("expire").stderr,
        lake.run("expire", "--keep=1").stderr,
        lake.refusal(feed),
    ]
    for refusal in refusals:
        assert f"{key} must be a whole number" in refusal
        assert json.dumps(value) in refusal
    assert len(lake.changes()) == len(lake.rows()) == 3
    lake.ingest(feed, f"--property={key}={7 * DAY}")
    assert lake.ok("expire")[0]["snapshots_expired"] == 0
    assert len(lake.changes()) == 4


def test_nothing_expires_while_gc_is_off(lake, ids):
    lake.set_properties({"gc.enabled": "false", MAX_COUNT: 1})
    assert "gc.enabled set to false" in lake.run("expire", "--keep=1").stderr
    lake.ingest([create(id=n) for n in range(8, 58)], "--batch=1")
    assert snapshot_ids(lake)[:8] == ids
    assert len(lake.changes()) == 58
