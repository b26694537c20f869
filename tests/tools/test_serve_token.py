"""With --token, DynamoDB's routes take only requests whose SigV4 secret key is the token."""

import datetime
import http.client
import json
import os
import subprocess
from contextlib import closing

import boto3
import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import ClientError

from tests.support.dynamodb import ONE_ATTEMPT, table
from tests.support.programs import find_program
from tests.support.rest import RestClient

# Longer than a block of SHA-256, and with what URLs and libcurl's passwords treat specially.
TOKEN = "s3:cr/e+t%20=" * 6
THINGS = table("things", "id", types={"id": "S"})
MISSING = "MissingAuthenticationTokenException"
INCOMPLETE = "IncompleteSignatureException"
INVALID = "InvalidSignatureException"
NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--token", TOKEN, "--warehouse", tmp_path / "warehouse")


def client_of(url, secret=TOKEN, service="dynamodb", key="anyone", **options):
    keys = {"aws_access_key_id": key, "aws_secret_access_key": secret}
    return boto3.client(service, endpoint_url=url, config=ONE_ATTEMPT, **keys, **options)


def signed(server, service="dynamodb", **headers):
    headers = {"X-Amz-Target": "DynamoDB_20120810.DescribeTable"} | headers
    request = AWSRequest("POST", f"{server.url}/", headers, b'{"TableName": "things"}')
    SigV4Auth(Credentials("anyone", TOKEN), service, "eu-west-1").add_auth(request)
    return dict(request.headers), request.body


def send(server, headers, body, method="POST", path="/"):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read()


def refusal(server, headers, body, path="/"):
    status, text = send(server, headers, body, path=path)
    assert status == 400, text
    error = json.loads(text)
    return error["__type"].partition("#")[2], error["message"]


def test_a_catalog_table_is_dropped_only_with_the_token(server):
    with closing(RestClient(server.port, TOKEN)) as rest:
        rest.ok("POST", "namespaces", {"namespace": ["db"]})
        drop = {"X-Amz-Target": "DynamoDB_20120810.DeleteTable"}, b'{"TableName": "iceberg"}'
        assert refusal(server, *drop)[0] == MISSING
        with pytest.raises(ClientError, match=INVALID):
            client_of(server.url, TOKEN[:-1]).delete_table(TableName="iceberg")
        assert rest.ok("GET", "namespaces")["namespaces"] == [["db"]]
    client_of(server.url).delete_table(TableName="iceberg")
    assert "iceberg" not in client_of(server.url).list_tables()["TableNames"]


@pytest.mark.parametrize("path", ["", "/behind/a%20proxy/./~x/"])
def test_boto3_signs_with_any_key_region_and_session(server, path):
    options = {"key": "a/b", "region_name": "local", "aws_session_token": "a  session"}
    client = client_of(server.url + path, **options)
    client.create_table(**THINGS)
    large = [{"id": {"S": f"é{n}"}, "text": {"S": "x" * 300_000}} for n in range(5)]
    batch = {"things": [{"PutRequest": {"Item": item}} for item in large]}
    with pytest.raises(ClientError, match=INVALID):
        client_of(server.url + path, "wrong").batch_write_item(RequestItems=batch)
    assert client.scan(TableName="things")["Count"] == 0
    client.batch_write_item(RequestItems=batch)
    assert client.get_item(TableName="things", Key={"id": {"S": "é4"}})["Item"] == large[4]
    assert client_of(server.url + path, service="dynamodbstreams").list_streams()["Streams"] == []


JAVASCRIPT = """
import { client } from "./connection.mjs";
await client.listTables({}).then((r) => console.log(r.TableNames[0]), (e) => console.log(e.name));
"""


@pytest.mark.parametrize("sdk", ["javascript", "cli"])
@pytest.mark.parametrize(
    ("secret", "shown"), [(TOKEN, "things"), ("no", INVALID)], ids=["ok", "no"]
)
def test_other_sdks(server, pytestconfig, sdk, secret, shown):
    client_of(server.url).create_table(**THINGS)
    command = ["node", "--input-type=module", "--eval", JAVASCRIPT]
    if sdk == "cli":
        aws = find_program("aws", first_in="/usr/bin")
        command = [aws, "dynamodb", "list-tables", "--endpoint-url", server.url]
    done = subprocess.run(
        command,
        cwd=pytestconfig.rootpath / "tests/clients/javascript",
        env=os.environ | {"GROWLER_ENDPOINT": server.url, "AWS_SECRET_ACCESS_KEY": secret},
        capture_output=True,
        text=True,
        check=False,
    )
    assert shown in done.stdout + done.stderr


def test_a_signature_covers_the_operation_the_body_and_the_target(server):
    client_of(server.url).create_table(**THINGS)
    headers, body = signed(server, **{"X-Note": " two   words "})
    assert send(server, headers, body)[0] == 200
    for change in [{"X-Amz-Target": "DynamoDB_20120810.DeleteTable"}, {"Host": "other:1"}]:
        assert refusal(server, headers | change, body)[0] == INVALID
    assert refusal(server, headers, body + b" ")[0] == INVALID
    assert refusal(server, headers, body, "/other")[0] == INVALID
    assert refusal(server, headers, body, "/?a=b")[0] == INVALID
    assert refusal(server, *signed(server, "s3"))[0] == INVALID
    unsigned_body = signed(server, **{"X-Amz-Content-SHA256": "UNSIGNED-PAYLOAD"})
    assert refusal(server, *unsigned_body)[0] == INVALID


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("AWS4-HMAC-SHA256", "Bearer", "must start with"),
        ("Signature=", "Seal=", "unknown"),
        (", Signature=", ", Signature=0, Signature=", "repeated"),
        ("SignedHeaders=host;x-amz-date;x-amz-target, ", "", "'SignedHeaders'"),
        ("/eu-west-1/dynamodb", "", "KEY/DATE"),
        ("host;", "host;host;", "different names"),
        ("host;", "", "'host'"),
        (";x-amz-target", "", "'x-amz-target'"),
    ],
)
def test_a_malformed_header_is_explained(server, old, new, cause):
    headers, body = signed(server)
    headers["Authorization"] = headers["Authorization"].replace(old, new)
    name, message = refusal(server, headers, body)
    assert (name, cause in message) == (INCOMPLETE, True), message


def test_the_date_and_the_database_must_be_signed(server):
    headers, body = signed(server)
    for date in ["", "20260230T000000Z", "20260101T240000Z", "2026-01-01T00:00"]:
        assert refusal(server, headers | {"X-Amz-Date": date}, body)[0] == INCOMPLETE
    assert refusal(server, headers | {"X-Growler-Access-Key": "other"}, body)[0] == INCOMPLETE


def test_a_signature_lasts_15_minutes_by_the_machines_clock(start_timeless, monkeypatch):
    server = start_timeless("--token", TOKEN)
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    _, text = send(server, bearer, b'{"advance_seconds": 86400}', path="/_growler/clock")
    now = datetime.datetime.fromtimestamp(json.loads(text)["now"] - 86400, datetime.UTC)

    def after(seconds):
        then = now + datetime.timedelta(seconds=seconds)
        monkeypatch.setattr("botocore.auth.get_current_datetime", lambda: then)
        return refusal(server, *signed(server))

    assert after(-899)[0] == after(899)[0] == "ResourceNotFoundException"
    assert after(-901)[1].startswith("Signature expired")
    assert after(902)[1].startswith("Signature not yet current")


def test_only_the_health_check_answers_without_the_token(start_server, tmp_path):
    server = start_server("--token", TOKEN, "--warehouse", tmp_path, "--isolate", "--max-keys=1")
    paths = ["/", "/x", "//v1/config", "/v1", "/v1/config", "/%76%31/config", "/_growler/reset"]
    paths += ["/_growlerx", "/subjects", "/schemas/types", "/v1/community/checkpoints?tableIds=a"]
    paths += ["/v1/community/upload?table=a&name=b&expires=99999999999999&signature=00"]
    headers = {"X-Amz-Target": "DynamoDB_20120810.ListTables", "X-Growler-Access-Key": "stranger"}
    for method in ["GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"]:
        for path in paths:
            assert send(server, headers, b"{}", method, path)[0] in (400, 401, 403, 405), path
    assert send(server, {}, None, "GET")[0] == 200
    # The stranger has not used up the one database.
    assert client_of(server.url, key="first").list_tables()["TableNames"] == []


def test_growlers_own_commands_sign_with_the_token(growler, server, tmp_path):
    client_of(server.url).create_table(**THINGS)
    item = '{"Item":{"id":{"S":"a"}}}\n'
    lake = ["--table", "db.t", "--warehouse", tmp_path / "warehouse"]
    for command in [
        ["import", "--table", "things", "-"],
        ["export", "--table", "things", "-"],
        ["fuzz", "--runs=1", "--steps=5"],
        ["catalog", "create-namespace", "db"],
        ["catalog", "create-table", *lake[1:], "--column", "id:long"],
        ["lake", "report"],
    ]:
        run = [*command, "--endpoint", server.url]
        refused = growler(*run, input=item)
        assert (refused.returncode, "$GROWLER_TOKEN" in refused.stderr) == (1, True), refused
        done = growler(*run, input=item, env=os.environ | {"GROWLER_TOKEN": TOKEN})
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "export --table things -",
        "fuzz --runs=1 --steps=5",
        "catalog create-namespace db",
        "lake report",
    ],
)
def test_the_option_overrides_the_variable(growler, server, command):
    client_of(server.url).create_table(**THINGS)
    other = os.environ | {"GROWLER_TOKEN": "other"}
    done = growler(*command.split(), "--endpoint", server.url, "--token", TOKEN, env=other)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("arguments", "variables"),
    [
        (["--dynamodb-token", TOKEN], {}),
        ([], {"AWS_SECRET_ACCESS_KEY": TOKEN}),
        ([], NO_KEYS | {"GROWLER_TOKEN": TOKEN}),
    ],
    ids=["option", "keys", "variable"],
)
def test_a_server_keeps_its_catalog_in_one_that_has_a_token(
    start_server, server, tmp_path, arguments, variables
):
    remote = ["--warehouse", tmp_path, "--dynamodb-endpoint", server.url, *arguments]
    front = start_server(*remote, env=os.environ | variables)
    with closing(RestClient(front.port, TOKEN)) as rest:
        rest.ok("POST", "namespaces", {"namespace": ["db"]})
    with closing(RestClient(server.port, TOKEN)) as rest:
        assert rest.ok("GET", "namespaces")["namespaces"] == [["db"]]
