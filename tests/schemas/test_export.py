"""Every route by which a schema changes, on the embedded registry."""

import json
import urllib.error
import urllib.request
from base64 import b64decode
from contextlib import closing

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from confluent_kafka.schema_registry import Schema
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from tests.support.dynamodb import connect
from tests.support.exporting import DETECT, VERSION, WRITER, Exporting, message_class
from tests.support.feeds import create, event
from tests.support.lake import Lake
from tests.support.rest import RestClient
from tests.support.rest_table import (
    column,
    identifier,
    new_table,
    new_view,
    schema,
    set_properties,
    update,
    view_version,
)

ON = {DETECT: "true"}
SHOP = "namespaces/shop"


@pytest.fixture
def rest(embedded):
    with closing(RestClient(embedded.lake.server.port)) as client:
        yield client


def stamps(lake):
    return [line["schema_id"] for line in lake.ok("tail")]


def test_the_id_is_an_attribute_of_the_item_and_holds_the_user_s_version(embedded):
    embedded.create("shop.t", "--property", f"{VERSION}=2024.1_rc-1")
    key = {"identifier": {"S": "shop.t"}, "namespace": {"S": "shop"}}
    with closing(connect(embedded.lake.server.url)) as dynamodb:
        item = dynamodb.get_item(TableName="iceberg", Key=key)["Item"]
    assert item["p.schema_id"] == {"S": "1-2024.1_rc-1"}
    assert embedded.text("1-2024.1_rc-1") == embedded.text(1)
    assert embedded.ok("commit", "shop.t", "--set", f"{VERSION}=b")["schema-id"] == "2-b"


@pytest.mark.parametrize(
    "setting",
    [f"{DETECT}=yes", f"{VERSION}=a/b", f"{WRITER}=thrift", "growler.change_detection=true"],
)
def test_a_bad_property_is_named(embedded, setting):
    embedded.create("shop.t")
    done = embedded.run("commit", "shop.t", "--set", setting)
    assert (done.returncode, setting.partition("=")[0] in done.stderr) == (2, True)


def test_a_table_without_the_property_exports_nothing(embedded):
    embedded.lake.ingest([create(id=1)], "--key=id")
    assert (stamps(embedded.lake), embedded.client().get_subjects()) == ([None], [])
    assert DETECT in embedded.run("schema", "shop.orders").stderr


def test_records_keep_their_ids_through_opting_in_a_truncate_and_compaction(embedded):
    lake = embedded.lake
    lake.ingest([create(id=1)], "--key=id")
    lake.ingest([create(id=2)], "--property", f"{DETECT}=TRUE")
    embedded.ok("commit", lake.name, "--set", f"{VERSION}=v2")
    lake.ingest([create(id=3)])
    lake.ok("compact")
    lake.ingest([event("t")])
    assert stamps(lake) == [None, "1", *["2-v2"] * 4]
    last = max(lake.warehouse.rglob("*.changelog.parquet"))
    assert pq.read_table(last)["_change_schema_id"].to_pylist() == ["2-v2"] * 3
    assert "growler.lake" in lake.refusal([], "--property", "growler.lake=x")


def test_a_change_by_java_is_exported_before_the_next_record(embedded, java_process):
    lake = embedded.lake
    lake.ingest([create(id=1)], "--key=id", "--property", f"{DETECT}=true")
    java_process("open", lake.server.url, lake.warehouse.as_uri())
    java_process("add-column", lake.name, "note")
    assert embedded.id_of(lake.name) is None
    lake.ingest([create(id=2)])
    assert (stamps(lake), embedded.id_of(lake.name)) == (["1", "2"], "2")
    assert "optional string note = 2;" in embedded.text(2)
    java_process("rename-table", lake.name, "shop.sales")
    java_process("close")
    assert embedded.id_of("shop.sales") == "2"


def test_a_view_exports_each_schema_and_reports_its_drop(embedded, rest):
    rest.ok("POST", f"{SHOP}/views", new_view("v", properties=ON))
    updates = [
        update("add-schema", schema=schema(column(0, "renamed"))),
        update("add-view-version", view_version=view_version("select 2", schema_id=-1)),
        update("set-current-view-version", view_version_id=-1),
    ]
    rest.ok("POST", f"{SHOP}/views/v", {"updates": updates})
    versions = embedded.history("shop.v")[0]["versions"]
    assert [(each["id"], each["current"]) for each in versions] == [("1", False), ("2", True)]
    rest.ok("DELETE", f"{SHOP}/views/v")
    assert (embedded.client().get_subjects(), "renamed" in embedded.text(2)) == ([], True)


def test_a_transaction_exports_all_its_tables_or_changes_none(embedded, rest):
    def change(name, **properties):
        updates = [set_properties(**ON, **properties)]
        return {"identifier": identifier(name, "shop"), "requirements": [], "updates": updates}

    for name in "ab":
        rest.ok("POST", f"{SHOP}/tables", new_table(name))
    body = {"table-changes": [change("a"), change("b", **{WRITER: "none"})]}
    assert rest.request("POST", "transactions/commit", body).status == 400
    assert embedded.id_of("shop.a") is None
    rest.ok("POST", "transactions/commit", {"table-changes": [change("a"), change("b")]})
    assert [embedded.id_of("shop.a"), embedded.id_of("shop.b")] == ["1", "2"]


def test_staged_registered_and_unregistered_tables_count_too(embedded, rest):
    with embedded.lake.catalog().create_table_transaction(
        "shop.t", pa.schema([("id", "int64")]), properties=ON
    ):
        assert embedded.client().get_subjects() == []
    assert embedded.id_of("shop.t") == "1"
    location = rest.ok("POST", f"{SHOP}/tables/t/unregister")["metadata-location"]
    assert embedded.client().get_subjects() == []
    assert embedded.ok("register-table", "shop.t", location)["schema-id"] == "1"
    [subject] = embedded.client().get_subjects()
    assert embedded.client().get_versions(subject) == [2]


def test_ids_outlive_the_process(growler, tmp_path):
    def catalog(*arguments):
        return growler("catalog", "--data", tmp_path / "data", *arguments).stdout

    catalog("create-namespace", "a")
    options = ["--column=id:long", f"--property={DETECT}=true", "--warehouse", tmp_path / "w"]
    assert "Schema id: 1\n" in catalog("create-table", "a.t", *options)
    catalog("drop-table", "a.t")
    assert catalog("schema", "--id", "1").endswith("message T {\n  optional int64 id = 1;\n}\n")
    assert catalog("schema", "a.t").endswith("  version 1: id 1, dropped\n")


def list_of(element):
    return {"type": "list", "element": element, "element-required": False}


def map_of(key, value):
    return {"type": "map", "key": key, "value": value, "value-required": False}


def shape_of(file):
    return [
        (
            f.full_name,
            f.json_name,
            f.number,
            f.type,
            f.is_required,
            f.is_repeated,
            f.message_type and f.message_type.name,
        )
        for message in file.message_types_by_name.values()
        for f in message.fields
    ]


def test_confluent_s_protobuf_deserializer_reads_a_framed_row(embedded):
    embedded.create("shop.t")
    row_class = message_class(embedded.text(1))
    read = ProtobufDeserializer(row_class, {}, embedded.client())
    framed = bytes([0, 0, 0, 0, 1, 0]) + row_class(id=7).SerializeToString()
    assert read(framed, SerializationContext("t", MessageField.VALUE)).id == 7


def test_a_subject_outlasts_a_rename_and_a_time_without_detection(embedded):
    embedded.create("shop.t")
    embedded.ok("rename-table", "shop.t", "shop.u")
    for flag, wanted in [("false", None), ("true", "1"), ("false", None)]:
        assert (
            embedded.ok("commit", "shop.u", "--set", f"{DETECT}={flag}").get("schema-id") == wanted
        )
        assert len(embedded.history("shop.u")) == 1
    embedded.ok("drop-table", "shop.u")
    assert embedded.client().get_subjects() == []


def test_a_table_that_another_overwrites_counts_as_dropped(embedded, rest):
    embedded.create("shop.t")
    other = rest.ok("POST", f"{SHOP}/tables", new_table("u"))["metadata-location"]
    rest.ok(
        "POST", f"{SHOP}/register", {"name": "t", "metadata-location": other, "overwrite": True}
    )
    assert (embedded.client().get_subjects(), embedded.id_of("shop.t")) == ([], None)


def test_both_writers_take_every_type_and_any_name(embedded, rest):
    kinds = "boolean int long float double date time timestamp timestamptz string uuid binary"
    kinds += " decimal(9,2) fixed[3] fixed[3] timestamp_ns timestamptz_ns unknown variant geometry"
    inner = schema({"name": "a", "type": "int", "required": True})
    nested = [inner, list_of(inner), list_of(list_of("int")), map_of("string", list_of("date"))]
    types = [*kinds.split(), *nested, map_of("int", inner)]
    fields = [{"name": f"c{n}", "type": kind} for n, kind in enumerate(types)]
    names = ["a b", "a_x20b", "a_b", "aB", "1", "é", 'x"\\\n', "message", "optional"]
    fields += [{"name": name, "type": "int", "doc": 'one\n"two" */'} for name in names]
    for writer in ("protobuf", "avro"):
        properties = ON | {WRITER: writer, "format-version": "3"}
        request = new_table(f"9 {writer}/é", schema=schema(*fields), properties=properties)
        rest.ok("POST", f"{SHOP}/tables", request)

    written = message_class(embedded.text(1)).DESCRIPTOR.fields
    assert [field.json_name for field in written] == [field["name"] for field in fields]
    served = FileDescriptorProto.FromString(
        b64decode(embedded.client().get_schema(1, fmt="serialized").schema_str)
    )
    assert shape_of(message_factory.GetMessages([served]).popitem()[1].DESCRIPTOR.file) == shape_of(
        written[0].file
    )
    avro = json.loads(embedded.text(2))
    assert fastavro.validate({}, fastavro.parse_schema(avro))
    originals = [field.get("iceberg-field-name", field["name"]) for field in avro["fields"]]
    assert originals == [field["name"] for field in fields]
    assert len({field["name"] for field in avro["fields"]}) == len(fields)


def test_a_schema_past_the_limit_is_refused(embedded, rest):
    wide = schema(*(column(n, f"column{n:0100}") for n in range(1, 4000)))
    reply = rest.request("POST", f"{SHOP}/tables", new_table("t", schema=wide, properties=ON))
    assert (reply.status, b"takes schemas of 399360 bytes" in reply.body) == (400, True)


def test_confluent_s_other_reads_work_and_its_writes_do_not(embedded):
    embedded.create("shop.t")
    client = embedded.client()
    [subject] = client.get_subjects()
    known = client.get_version(subject, 1)
    assert (known.schema_id, embedded.client().lookup_schema(subject, known.schema).version) == (
        1,
        1,
    )
    assert client.get_subjects_by_schema_id(1) == [subject]
    assert [(use.subject, use.version) for use in client.get_schema_versions(1)] == [(subject, 1)]
    assert (client.get_compatibility(), client.get_schema_types()) == ("NONE", ["AVRO", "PROTOBUF"])
    for call, code in [
        (lambda: client.get_version(subject, 2), 40402),
        (lambda: client.get_versions("x" * 2000), 40401),
        (lambda: client.lookup_schema(subject, Schema('"int"')), 40403),
        (lambda: client.register_schema(subject, Schema('"int"')), 42205),
        (lambda: client.delete_subject(subject), 42205),
    ]:
        with pytest.raises(SchemaRegistryError) as refusal:
            call()
        assert refusal.value.error_code == code


def test_the_routes_need_the_token_but_no_warehouse(growler_binary, start_server, tmp_path):
    server = start_server("--token", "s3cret")
    catalog = Exporting(Lake(growler_binary, server, tmp_path), server.url)
    assert catalog.client(**{"basic.auth.user.info": "any:s3cret"}).get_subjects() == []
    with pytest.raises(SchemaRegistryError) as refusal:
        catalog.client(**{"basic.auth.user.info": "s3cret:wrong"}).get_subjects()
    assert refusal.value.error_code == 401
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(f"{server.url}/schemas/ids/1")
