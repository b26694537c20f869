"""Real programs that keep their files in Growler's S3."""

import json
import os
import shutil
import subprocess
from contextlib import closing

import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog

from tests.support.duck import attach, open_duckdb
from tests.support.programs import find_program
from tests.support.rest import RestClient
from tests.support.s3 import MIB, connect_s3, fetch, keys_in, read
from tests.support.seaweedfs import free_ports

TOKEN = "test"  # The secret key that all clients find in the environment.
OWN_WAREHOUSE = ("--warehouse", "s3://lake/house", "--s3-endpoint", "own")


def test_pyiceberg_and_duckdb_are_told_of_the_servers_own_s3(start_server, tmp_path):
    server = start_server(*OWN_WAREHOUSE, "--token", "secret")
    catalog = RestCatalog("growler", uri=server.url, token="secret")
    catalog.create_namespace("shop")
    rows = pa.table({"id": [1, 2]})
    catalog.create_table("shop.orders", rows.schema).append(rows)
    with open_duckdb(tmp_path) as db:
        db.execute("SET s3_endpoint = '127.0.0.1:1'")  # Or it would ask Amazon, if it is not told.
        attach(db, server, "TOKEN 'secret'")
        db.execute("INSERT INTO lake.shop.orders SELECT id + 10 FROM lake.shop.orders")
        db.execute("CREATE TABLE lake.shop.copied AS FROM lake.shop.orders")
    for name in ("shop.orders", "shop.copied"):
        found = catalog.load_table(name).scan().to_arrow()["id"].to_pylist()
        assert sorted(found) == [1, 2, 11, 12]
        catalog.purge_table(name)
    assert keys_in(connect_s3(server.url, secret="secret"), "lake") == []


def test_each_database_has_its_own_warehouse_also_after_a_reset(start_server):
    [port] = free_ports(1)
    server = start_server(*OWN_WAREHOUSE[:-1], f"http://localhost:{port}", "--isolate", port=port)
    assert keys_in(connect_s3(server.url, "growler"), "lake") == []
    for key in ("one", "two", "one"):
        fetch("POST", f"{server.url}/_growler/reset", None, {"X-Growler-Access-Key": key})
        catalog = RestCatalog("growler", uri=server.url, **{"header.X-Growler-Access-Key": key})
        catalog.create_namespace("shop")
        catalog.create_table("shop.t", pa.schema({"id": pa.int64()})).append(pa.table({"id": [1]}))
        assert len(keys_in(connect_s3(server.url, key), "lake")) == 5
    with closing(RestClient(server.port)) as rest:
        assert rest.ok("GET", "namespaces")["namespaces"] == []


def test_lake_commands_sign_for_the_servers_own_s3(start_server, growler, pytestconfig):
    server = start_server(*OWN_WAREHOUSE, "--isolate", "--token", "secret")
    s3 = connect_s3(server.url, "one", "secret")
    s3.create_bucket(Bucket="lake")
    feed = pytestconfig.rootpath / "docs/examples/orders.jsonl"
    options = ["--endpoint", server.url, "--token=secret", "--access-key=one", *OWN_WAREHOUSE]
    done = growler("lake", "ingest", feed, "--table=shop.orders", "--key=id", *options)
    assert done.returncode == 0, done.stderr
    assert any(key.endswith(".parquet") for key in keys_in(s3, "lake"))


def test_javas_dynamodb_catalog_with_s3_file_io(start_server, java_process):
    server = start_server("--token", TOKEN)
    s3 = connect_s3(server.url)
    s3.create_bucket(Bucket="lake")
    java_process("open", server.url, "s3://lake/house")
    try:
        java_process("create-namespace", "shop", "ada")
        java_process("create-table", "shop.orders")
        java_process("append", "shop.orders", "a.parquet,b.parquet", "c.parquet")
        table = java_process("show-table", "shop.orders")
    finally:
        java_process("close")
    assert sorted(table["files"]) == ["a.parquet", "b.parquet", "c.parquet"]
    stored = read(s3, "lake", table["metadata-location"].removeprefix("s3://lake/"))
    assert len(json.loads(stored)["snapshots"]) == 3


def test_the_aws_cli_syncs_a_folder_both_ways(start_server, tmp_path):
    server = start_server("--token", TOKEN)
    connect_s3(server.url).create_bucket(Bucket="site")
    files = {"a b+é.txt": b"text", "deep/er/empty": b"", "large": os.urandom(9 * MIB)}
    for name, contents in files.items():
        (tmp_path / "here" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "here" / name).write_bytes(contents)

    def sync(*arguments):
        aws = [find_program("aws", first_in="/usr/bin"), "--endpoint-url", server.url]
        command = [*aws, "s3", "sync", "--no-progress", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").splitlines()

    assert len(sync("here", "s3://site/v1")) == 3
    assert len(sync("s3://site/v1", "there")) == 3
    assert {name: (tmp_path / "there" / name).read_bytes() for name in files} == files


STATE = """
terraform {
  backend "s3" {
    bucket                      = "state"
    key                         = "app.tfstate"
    dynamodb_table              = "locks"
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
  }
}
resource "terraform_data" "one" {}
"""


@pytest.mark.skipif(shutil.which("tofu") is None, reason="OpenTofu is not on PATH")
def test_opentofu_keeps_its_state_in_s3_and_its_lock_in_dynamodb(server, dynamodb, tmp_path):
    def tofu(*arguments):
        settings = {"AWS_ENDPOINT_URL": server.url, "CHECKPOINT_DISABLE": "1", "TF_INPUT": "0"}
        options = {"cwd": tmp_path, "capture_output": True, "text": True}
        return subprocess.run(
            ["tofu", *arguments], env=os.environ | settings, check=False, **options
        )

    s3 = connect_s3(server.url)
    s3.create_bucket(Bucket="state")
    dynamodb.create_table(
        TableName="locks",
        KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    (tmp_path / "main.tf").write_text(STATE)
    for command in (["init"], ["apply", "-auto-approve"]):
        done = tofu(*command)
        assert done.returncode == 0, done.stderr
    assert json.loads(read(s3, "state", "app.tfstate"))["resources"][0]["name"] == "one"
    lock = {"LockID": {"S": "state/app.tfstate"}, "Info": {"S": "{}"}}
    dynamodb.put_item(TableName="locks", Item=lock)
    assert "Error acquiring the state lock" in tofu("plan").stderr
