"""`growler fuzz`, against a second Growler and against proxies that change its behaviour."""

import itertools
import json
import os
import pty
import re
import shlex
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, closing

import pytest

from tests.support.dynamodb import table
from tests.support.faulty_proxy import FaultyProxy
from tests.support.raw_client import RawClient

PLAIN = [f"--skip={kind}" for kind in ("edge-values", "edge-expressions", "invalid", "legacy")]
OWN_TABLE = re.compile(r"growler-fuzz-[0-9a-f]{16}-\d+-")


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def client(server):
    with closing(RawClient(server.port)) as raw:
        yield raw


@pytest.fixture
def proxy(server):
    with ExitStack() as proxies:
        yield lambda fault: proxies.enter_context(closing(FaultyProxy(server.port, fault)))


@pytest.fixture
def fuzz(growler, client):
    """The report of a comparison that must exit with `status` and leave no table behind."""

    def run(endpoint, *arguments, status):
        before = client("ListTables")
        done = growler("fuzz", "--endpoint", endpoint.url, "--json", *arguments)
        assert done.returncode == status, done.stdout + done.stderr
        assert client("ListTables") == before
        return json.loads(done.stdout)

    return run


def error(name):
    return 400, {"__type": f"com.amazonaws.dynamodb.v20120810#{name}", "message": "planted"}


def honest(send, operation, request):
    return send(operation, request)


def ignores_delete_conditions(send, operation, request):
    status, reply = send(operation, request)
    if operation == "DeleteItem" and "ConditionalCheckFailed" in reply.get("__type", ""):
        return send(operation, {name: request[name] for name in ("TableName", "Key")})
    return status, reply


def reads_only_forward(send, operation, request):
    request.pop("ScanIndexForward", None)
    return send(operation, request)


def loses_batch_deletes(send, operation, request):
    if operation != "BatchWriteItem":
        return send(operation, request)
    doomed = [
        (name, send("GetItem", {"TableName": name, **write["DeleteRequest"]})[1])
        for name, writes in request.get("RequestItems", {}).items()
        for write in writes
        if "DeleteRequest" in write
    ]
    answer = send(operation, request)
    for name, found in doomed:
        if "Item" in found:
            send("PutItem", {"TableName": name, **found})
    return answer


def operations(disagreement):
    return [request["operation"] for request in disagreement["requests"]]


def test_a_second_growler_agrees_and_other_tables_are_untouched(fuzz, proxy, client):
    item = {"pk": {"S": "a"}}
    names = ["sorted", "growler-fuzz-sorted", "growler-fuzz-plain", "growler-fuzz-absent"]
    for name in names:
        client("CreateTable", **table(name, "pk", types={"pk": "S"}))
        client("PutItem", TableName=name, Item=item)
    endpoint = proxy(honest)
    report = fuzz(endpoint, "--runs=5", "--messages", status=0)
    assert (report["runs"], report["requests"], report["disagreements"]) == (5, 510, [])
    for name in names:
        assert client("Scan", TableName=name)["Items"] == [item]
    for operation, request in endpoint.requests:
        assert operation != "ListTables"
        named = re.findall(r'"TableName": "(.*?)"', json.dumps(request))
        assert all(OWN_TABLE.match(name) for name in [*named, *request.get("RequestItems", [])])


def test_a_seed_gives_the_same_requests_on_tables_of_its_own(fuzz, proxy):
    def sent(seed):
        endpoint = proxy(honest)
        fuzz(endpoint, "--runs=1", "--steps=30", f"--seed={seed}", status=0)
        return json.dumps(endpoint.requests)

    first, again, other = sent(7), sent(7), sent(8)
    assert not set(OWN_TABLE.findall(first)) & set(OWN_TABLE.findall(again))
    assert OWN_TABLE.sub("", first) == OWN_TABLE.sub("", again) != OWN_TABLE.sub("", other)


@pytest.mark.parametrize(
    ("fault", "summary", "shortest"),
    [
        (
            ignores_delete_conditions,
            "DeleteItem gets ConditionalCheckFailedException from Growler and success",
            ["CreateTable", "DeleteItem"],
        ),
        (
            reads_only_forward,
            "differ in the order of Items",
            ["CreateTable", "PutItem", "PutItem", "Query"],
        ),
        (
            loses_batch_deletes,
            "after BatchWriteItem",
            ["CreateTable", "PutItem", "BatchWriteItem", "Scan"],
        ),
    ],
)
def test_a_planted_fault_is_found_and_shrunk(fuzz, proxy, client, fault, summary, shortest):
    [found] = fuzz(proxy(fault), *PLAIN, status=1)["disagreements"]
    assert summary in found["summary"]
    assert (operations(found), found["shrinking"]) == (shortest, "local minimum")
    for request in found["requests"]:
        _, reply = client.send(request["operation"], request["body"])
    assert reply.items() >= found["growler"]["body"].items()
    assert found["growler"] != found["endpoint"]


def test_a_fault_that_needs_history_is_shrunk_to_it(fuzz, proxy):
    deleted_from = set()

    def fails_after_a_delete(send, operation, request):
        if operation == "DeleteItem":
            deleted_from.add(request["TableName"])
        if operation == "GetItem" and request["TableName"] in deleted_from:
            return 500, b"<html>oops</html>"
        return send(operation, request)

    [found] = fuzz(proxy(fails_after_a_delete), *PLAIN, status=1)["disagreements"]
    assert operations(found) == ["CreateTable", "DeleteItem", "GetItem"]
    assert found["endpoint"] == {"error": "HTTP 500", "body": "<html>oops</html>"}
    create, delete, _ = (request["body"] for request in found["requests"])
    assert create.keys() == {"TableName", "KeySchema", "AttributeDefinitions", "BillingMode"}
    assert delete.keys() == {"TableName", "Key"}


def test_the_printed_command_repeats_the_disagreement(growler, proxy):
    first = growler("fuzz", "--endpoint", proxy(ignores_delete_conditions).url, "--seed=3")
    assert (first.returncode, first.stderr) == (1, "")
    assert "local minimum" in first.stdout
    command = shlex.split(re.search(r"Repeat: growler (.*)", first.stdout)[1])
    assert growler(*command).stdout.splitlines()[:-1] == first.stdout.splitlines()[:-1]


def test_keep_going_lists_each_kind_once_and_skip_leaves_one_out(fuzz, proxy):
    def both(send, operation, request):
        fault = reads_only_forward if operation == "Query" else ignores_delete_conditions
        return fault(send, operation, request)

    options = ["--keep-going", "--runs=4", "--shrink=0", "--settle=0", *PLAIN]
    found = fuzz(proxy(both), *options, status=1)["disagreements"]
    assert sorted(operations(one)[-1] for one in found) == ["DeleteItem", "Query"]
    assert {one["shrinking"] for one in found} == {"unfinished"}
    assert sum(one["times"] for one in found) > 2
    fuzz(proxy(both), *options, "--skip=query", "--skip=DeleteItem", status=0)


def reverse_sets(value):
    if isinstance(value, dict):
        sets = ("SS", "NS", "BS")
        return {k: v[::-1] if k in sets else reverse_sets(v) for k, v in reversed(value.items())}
    return [reverse_sets(part) for part in value] if isinstance(value, list) else value


def test_what_aws_leaves_open_is_no_disagreement(fuzz, proxy):
    count = itertools.count()
    asked, described = set(), set()

    def lawful(send, operation, request):
        if next(count) % 97 == 96:
            return error("ProvisionedThroughputExceededException")
        if operation == "Query" and "ExclusiveStartKey" not in request:
            request["Limit"] = 1
        if operation == "BatchWriteItem" and next(count) % 2:
            return 200, {"UnprocessedItems": request["RequestItems"]}
        status, reply = send(operation, request)
        if status != 200:
            return status, reply | {"message": "in other words"}
        if operation == "DescribeTable" and request["TableName"] not in described:
            described.add(request["TableName"])
            reply["Table"]["TableStatus"] = "CREATING"
        if operation == "Scan" and "IndexName" in request and "ConsistentRead" not in request:
            lagging = json.dumps(request) not in asked
            asked.symmetric_difference_update({json.dumps(request)})
            if lagging and "Limit" not in request and "Segment" not in request:
                return 200, {"Count": 0, "ScannedCount": 0, "Items": []}
        for items in [reply.get("Items", [])] if operation == "Scan" else []:
            items.reverse()
        for items in reply["Responses"].values() if operation == "BatchGetItem" else []:
            items.reverse()
        return status, reverse_sets(reply)

    patient = "--settle=1000000"
    fuzz(proxy(lawful), "--runs=3", patient, *PLAIN, status=0)
    report = fuzz(proxy(lawful), "--messages", "--shrink=0", patient, *PLAIN, status=1)
    [found] = report["disagreements"]
    assert "message" in found["summary"]


def test_the_spelling_of_numbers_counts(fuzz, proxy):
    def pads(send, operation, request):
        status, reply = send(operation, request)
        return status, json.dumps(reply).replace('{"N": "-1.5"}', '{"N": "-1.50"}').encode()

    [found] = fuzz(proxy(pads), "--shrink=0", status=1)["disagreements"]
    assert "the spelling of a number" in found["summary"]


def test_a_count_is_not_cut_to_32_bits(fuzz, proxy):
    def overcounts(send, operation, request):
        status, reply = send(operation, request)
        return status, reply | ({"Count": reply["Count"] + 2**32} if "Count" in reply else {})

    [found] = fuzz(proxy(overcounts), "--runs=1", "--shrink=0", *PLAIN, status=1)["disagreements"]
    assert found["endpoint"]["body"]["Count"] >= 2**32


def test_a_lacking_operation_is_tried_once(fuzz, proxy):
    def no_transactions(send, operation, request):
        lacking = operation.startswith("Transact")
        return error("UnknownOperationException") if lacking else send(operation, request)

    endpoint = proxy(no_transactions)
    report = fuzz(endpoint, "--runs=2", status=0)
    tried = sorted(name for name, _ in endpoint.requests if name.startswith("Transact"))
    assert report["lacking"] == tried == ["TransactGetItems", "TransactWriteItems"]


@pytest.mark.parametrize(
    "reply",
    [
        {"Items": 3, "Count": "x", "LastEvaluatedKey": 1},
        {"Items": [[], None, {"pk": {"SS": 1, "N": []}}], "ScannedCount": 2**63},
        b'{"Items":' + b"[" * 100_000 + b"]" * 100_000 + b"}",
        b"\xff",
    ],
    ids=["endless", "misshapen", "deep", "binary"],
)
def test_a_malformed_reply_is_a_disagreement(fuzz, proxy, reply):
    endpoint = proxy(lambda send, name, body: (200, reply) if name == "Scan" else send(name, body))
    assert fuzz(endpoint, "--shrink=0", status=1)["disagreements"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_creation_leaves_no_table(growler_binary, proxy, client, stop):
    creating = threading.Event()
    refusals = [error("ResourceInUseException")] * 3

    def never_active(send, operation, request):
        if operation == "DeleteTable" and refusals:
            return refusals.pop()
        status, reply = send(operation, request)
        if "Table" in reply:
            reply["Table"]["TableStatus"] = "CREATING"
            creating.set()
        return status, reply

    endpoint = proxy(never_active)
    command = [growler_binary, "fuzz", "--endpoint", endpoint.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        creating.wait()
        process.send_signal(stop)
        assert process.communicate() == (b"", b"growler: Interrupted\n")
    assert process.returncode == 1
    assert client("ListTables")["TableNames"] == []
    assert {name for name, _ in endpoint.requests} == {
        "CreateTable",
        "DescribeTable",
        "DeleteTable",
    }


def test_a_lost_reply_is_an_error_and_its_table_is_removed(fuzz, proxy):
    def hangs_up(send, operation, request):
        answer = send(operation, request)
        return (0, None) if operation == "CreateTable" else answer

    endpoint = proxy(hangs_up)
    report = fuzz(endpoint, status=1)
    assert report["disagreements"] == []
    assert re.match("No usable reply .* to CreateTable", report["errors"][0])
    assert [name for name, _ in endpoint.requests].count("CreateTable") == 1


def test_tables_that_cannot_be_removed_are_named(growler, proxy, client):
    denied = error("AccessDeniedException")
    endpoint = proxy(lambda send, name, body: denied if name == "DeleteTable" else send(name, body))
    done = growler("fuzz", "--endpoint", endpoint.url, "--runs=1", "--steps=1", *PLAIN)
    assert done.returncode == 1
    prefix = re.search(r"start with (\S+) may be left", done.stderr)[1]
    assert [name.startswith(prefix) for name in client("ListTables")["TableNames"]] == [True, True]


@pytest.mark.parametrize(
    "answer", [(200, b"<html>"), (200, {}), (404, b""), error("UnrecognizedClientException")]
)
def test_an_endpoint_that_is_no_dynamodb_gets_one_request(fuzz, proxy, answer):
    endpoint = proxy(lambda *_: answer)
    report = fuzz(endpoint, status=1)
    assert "is no DynamoDB" in report["errors"][0]
    assert (report["disagreements"], len(endpoint.requests)) == ([], 1)


def test_a_server_error_at_first_is_not_taken_for_another_service(fuzz, proxy):
    first = [(500, error("InternalServerError")[1])]
    endpoint = proxy(lambda send, name, body: first.pop() if first else send(name, body))
    fuzz(endpoint, "--runs=1", "--steps=1", status=0)


def test_an_unreachable_endpoint(growler):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = growler("fuzz", "--endpoint", f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("growler: Cannot reach")


def test_bad_usage(growler, server):
    for arguments, cause in [
        ([], "--endpoint is required"),
        (["--endpoint", server.url.replace("http", "ftp")], "is not a URL"),
        (["--endpoint", server.url, "--runs", "0"], "--runs"),
        (["--endpoint", server.url, "--skip", "Nothing"], "TransactWriteItems"),
    ]:
        done = growler("fuzz", *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr


def test_a_terminal_gets_a_progress_bar(growler_binary, server):
    ours, theirs = pty.openpty()
    command = [growler_binary, "fuzz", "--endpoint", server.url, "--runs=1", "--steps=4"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"] 50%" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
