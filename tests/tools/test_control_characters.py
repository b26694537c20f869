"""No command lets a control character from its input reach the terminal."""

import json
import re
from contextlib import closing

import pytest

from tests.support.dynamodb import table
from tests.support.faulty_proxy import FaultyProxy
from tests.support.raw_client import RawClient

NASTY = "a\x1b[2J\x7f\x9b\rz\ngrowler: forged"
SHOWN = r"a\u001b[2J\u007f\u009b\rz\ngrowler: forged"


@pytest.fixture
def run(growler, server):
    """run(ARGUMENT, ...) gives the standard output and error of a command on the server."""
    with closing(RawClient(server.port)) as db:
        db("CreateTable", **table("things", "id", types={"id": "S"}))

    def run(*arguments, endpoint=server.url, **options):
        done = growler(*arguments, "--endpoint", endpoint, **options)
        both = done.stdout + done.stderr
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]|^growler: forged", both, re.M), both
        return done.stdout, done.stderr

    return run


def test_an_error_about_an_item(run):
    line = json.dumps({"Item": {"id": {"S": "a"}, "n": {"N": NASTY}}})
    assert SHOWN in run("import", "--table", "things", "-", input=line)[1]
    output, _ = run("import", "--json", "--table", "things", "-", input=line)
    assert NASTY in json.loads(output)["error"]["message"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["import", "--table", "things", NASTY],
        ["export", "--table", NASTY, "-"],
        ["export", "--table", "things", "-", "--format", NASTY],
        ["catalog", "create-namespace", "db", "--property", NASTY],
        ["lake", "tail", "--table", "db.t", "--from", NASTY],
    ],
)
def test_an_error_about_an_argument(run, arguments):
    assert SHOWN in run(*arguments)[1]


def test_an_exported_item_keeps_its_value(run):
    item = {"Item": {"id": {"S": NASTY}}}
    run("import", "--table", "things", "-", input=json.dumps(item))
    assert json.loads(run("export", "--table", "things", "-")[0]) == item


@pytest.mark.parametrize("value", [NASTY, "\x9b2J"])
def test_a_catalogs_property(run, value):
    assert r"\u009b" in run("catalog", "create-namespace", "db", "--property", f"k={value}")[0]
    shown = json.loads(run("catalog", "show-namespace", "db", "--json")[0])
    assert shown["properties"] == {"k": value}


def test_another_servers_reply(run, server):
    def garbles(send, operation, request):
        refusal = 400, {"__type": NASTY, "message": NASTY}
        return refusal if operation in ("PutItem", "Scan") else send(operation, request)

    with closing(FaultyProxy(server.port, garbles)) as proxy:
        assert r"\u009b" in run("fuzz", "--runs=1", "--shrink=0", endpoint=proxy.url)[0]
        assert SHOWN in run("export", "--table", "things", "-", endpoint=proxy.url)[1]
