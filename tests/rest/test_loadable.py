"""Malformed metadata, which Java or PyIceberg could not load, is refused or respelled."""

import gzip
import json

import pytest
from pyiceberg.table.metadata import TableMetadataUtil

from tests.support.rest_table import (
    COLUMNS,
    RestTable,
    add_snapshot,
    column,
    new_table,
    refusal,
    schema,
    update,
)

STRUCT = schema(column(9, "inner"))
GOOD_DEFAULTS = [
    ("int", None),
    (STRUCT, None),
    ("double", 0),
    ("date", "2024-02-29"),
    ("time", "23:59:59.123456"),
    ("timestamp", "2024-01-31T10:00:00"),
    ("timestamptz", "2024-01-31T10:00:00.5+00:00"),
    ("decimal(9,2)", "-1.50"),
    ("decimal(9,0)", "7"),
    ("decimal(9,8)", "1.5E-7"),
    ("uuid", "F79C3E09-677c-4bbd-a479-3f349cb785e7"),
    ("binary", "0aFF"),
    ("fixed[2]", "0aFF"),
]
BAD_DEFAULTS = [
    (STRUCT, {}),
    ("variant", "1"),
    ("geometry", "POINT (1 1)"),
    ("int", 2**31),
    ("string", 1),
    ("date", "2024/01/31"),
    ("date", "2023-02-29"),
    ("time", "24:00:00"),
    ("time", "10:00:00."),
    ("timestamp", "2024-01-31 10:00:00"),
    ("timestamp", "2024-01-31T10:00:00Z"),
    ("timestamp", "2024-01-31T10:00"),
    ("timestamp", "2024-01-31T10:00:00.1234567"),
    ("timestamptz", "2024-01-31T10:00:00"),
    ("timestamptz", "2024-01-31T10:00:00Z"),
    ("timestamptz", "2024-01-31T10:00:00+01:00"),
    ("timestamp_ns", "2300-01-31T10:00:00"),
    ("decimal(9,2)", "1.5"),
    ("decimal(9,2)", 1.25),
    ("uuid", "x"),
    ("binary", "xyz0"),
    ("fixed[2]", "0a"),
]


def with_columns(*columns):
    return [
        update("add-schema", schema=schema(*columns)),
        update("set-current-schema", schema_id=-1),
    ]


def with_default(kind, value):
    return with_columns(*COLUMNS, column(3, "c", kind, **{"write-default": value}))


def with_spec(*fields):
    return [update("add-spec", spec={"fields": fields}), update("set-default-spec", spec_id=-1)]


@pytest.fixture
def table(db):
    return RestTable(db).create(properties={"format-version": "3"})


@pytest.fixture
def commit_and_load(table, java_process):
    def run(*updates):
        metadata = table.commit(*updates)
        java_process("parse-metadata", json.dumps(metadata))
        TableMetadataUtil.parse_raw(json.dumps(metadata))
        return metadata

    return run


def test_a_default_in_its_types_form_is_loaded(commit_and_load):
    for kind, value in GOOD_DEFAULTS:
        added = commit_and_load(*with_default(kind, value))["schemas"][-1]["fields"][-1]
        assert added.get("write-default") == value


def test_a_default_may_have_nanoseconds_which_only_java_reads(table, java_process):
    metadata = table.commit(*with_default("timestamp_ns", "2024-01-31T10:00:00.123456789"))
    assert java_process("parse-metadata", json.dumps(metadata)) == "done"


def test_a_default_in_another_form_is_refused(table):
    for kind, value in BAD_DEFAULTS:
        status, _, message = table.refuses(*with_default(kind, value))
        assert (status, "write-default" in message) == (400, True), (kind, value, message)


def test_other_spellings_are_stored_in_the_usual_one(commit_and_load):
    order = {"source-ids": [1], "transform": "IDENTITY", "direction": "ASC"}
    metadata = commit_and_load(
        *with_columns(*COLUMNS, column(3, "n", "TIMESTAMP_NS")),
        *with_spec({"source-ids": [2], "transform": "Day", "name": "d"}),
        update("add-sort-order", sort_order={"fields": [order | {"null-order": "NULLS-LAST"}]}),
    )
    assert metadata["schemas"][1]["fields"][2]["type"] == "timestamp_ns"
    assert metadata["partition-specs"][1]["fields"] == [
        {"source-id": 2, "field-id": 1000, "transform": "day", "name": "d"}
    ]
    assert metadata["sort-orders"][1]["fields"] == [
        {"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-last"}
    ]


def test_what_no_library_reads_is_refused(table):
    rows = {"first_row_id": 0, "added_rows": 0}
    for updates, cause in [
        (with_columns(column(3, "c", "timestamp_ns(9)")), "unknown type"),
        (with_columns(column(3, "c", "geometry(x")), "unknown type"),
        (with_columns(column(3, "c", "geography(srid:4326, flat)")), "unknown type"),
        (with_columns(column(3, "c", "unknown", required=True)), "cannot be required"),
        (with_spec({"source-ids": [], "transform": "identity", "name": "p"}), "one source"),
        ([add_snapshot(1, **rows, summary={"operation": "APPEND"})], "operation"),
        ([add_snapshot(1, **rows, key_id=5)], "key-id"),
        ([add_snapshot(1, **rows, schema_id=2**40)], "32 bits"),
        ([add_snapshot(1, first_row_id=-1, added_rows=0)], "negative"),
        ([add_snapshot(1, first_row_id=0)], "added-rows"),
    ]:
        status, _, message = table.refuses(*updates)
        assert (status, cause in message) == (400, True), message


def test_a_column_takes_a_partition_fields_name_only_once_its_source_is_gone(
    table, commit_and_load
):
    commit_and_load(*with_spec({"source-id": 1, "transform": "identity", "name": "id"}))
    namesake = with_columns(column(1, "old_id"), column(3, "id"))
    assert "name of a column" in table.refuses(*namesake)[2]
    commit_and_load(*with_spec())
    assert "name of a column" in table.refuses(*namesake)[2]
    assert commit_and_load(*with_columns(column(3, "id")))["last-column-id"] == 3


def register(db, path, data):
    path.write_bytes(data)
    body = {"name": "copy", "metadata-location": path.as_uri()}
    return db.request("POST", "namespaces/db/register", body)


def test_a_registered_file_meets_a_commits_rules(table, db, warehouse):
    snapshot = add_snapshot(1, sequence_number=0, schema_id="0")["snapshot"]
    for change, cause in [
        ({"table-uuid": "s"}, "UUID"),
        ({"statistics": [{"snapshot-id": 1}]}, "file-size-in-bytes"),
        ({"partition-statistics": [7]}, "partition-statistics"),
        ({"snapshots": [snapshot]}, "schema-id"),
    ]:
        data = json.dumps(table.metadata | change).encode()
        status, _, message = refusal(register(db, warehouse / "1.metadata.json", data))
        assert (status, cause in message) == (400, True), message


def test_a_gzipped_file_may_have_several_members_and_needs_its_name(table, db, warehouse):
    text = json.dumps(table.metadata).encode()
    data = gzip.compress(text[:50]) + gzip.compress(b"") + gzip.compress(text[50:])
    assert ".gz.metadata.json" in refusal(register(db, warehouse / "1.metadata.json", data))[2]
    assert register(db, warehouse / "1.gz.metadata.json", data).json()["metadata"] == table.metadata


def test_a_folder_that_clients_cannot_use_is_refused(db, warehouse, growler):
    for body, cause in [
        (new_table("t", location=f"{warehouse}/a#b"), "'#' or '?'"),
        (new_table("t", properties={"write.data.path": f"{warehouse}/a?b"}), "'#' or '?'"),
        (new_table("t" * 256), "255 bytes"),
    ]:
        status, _, message = refusal(db.request("POST", "namespaces/db/tables", body))
        assert (status, cause in message) == (400, True), message
    done = growler("serve", "--port", 0, "--warehouse", warehouse / "c#", timeout=60)
    assert (done.returncode, "'#' or '?'" in done.stderr) == (2, True)
    assert list(warehouse.iterdir()) == []
