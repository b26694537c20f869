"""--token, --host, and the options that the catalog needs."""

import http.client
import os
from contextlib import closing

import pytest

from tests.support.raw_client import RawClient
from tests.support.rest import RestClient
from tests.support.rest_table import refusal


def status_of(server, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


@pytest.mark.parametrize("path", ["/v1/config", "/v1/namespaces", "/_growler/clock"])
def test_the_token_guards_the_rest_and_admin_routes(start_server, warehouse, path):
    server = start_server("--warehouse", warehouse, "--token", "s3cret")
    assert status_of(server, path) == 401
    for wrong in ("Bearer", "Bearer s3cre", "Bearer s3crets3cret", "Basic s3cret", "s3cret"):
        assert status_of(server, path, Authorization=wrong) == 401, wrong
    assert status_of(server, path, Authorization="bearer  s3cret") == 200


def test_the_token_may_come_from_the_environment(start_server, warehouse):
    server = start_server("--warehouse", warehouse, env=os.environ | {"GROWLER_TOKEN": "s3cret"})
    with closing(RestClient(server.port, "None")) as rest:
        reply = rest.request("POST", "namespaces", {"namespace": ["db"]})
    assert refusal(reply)[:2] == (401, "NotAuthorized")
    assert reply.headers["WWW-Authenticate"] == "Bearer"
    with closing(RawClient(server.port)) as dynamodb:
        assert dynamodb.error("ListTables")[0] == "MissingAuthenticationTokenException"


@pytest.mark.parametrize("token", ["", "two words"])
def test_a_token_that_no_client_could_send_stops_the_start(growler, token):
    done = growler("serve", "--port", 0, "--token", token, timeout=60)
    assert (done.returncode, "--token" in done.stderr) == (2, True)


def test_a_page_of_another_site_cannot_reach_the_catalog(rest_server, start_server, warehouse):
    assert status_of(rest_server, "/v1/config", Origin="http://site.example") == 403
    assert status_of(rest_server, "/v1/config", Host="site.example") == 403
    guarded = start_server("--warehouse", warehouse, "--token", "t")
    assert status_of(guarded, "/v1/config", Host="lake.example", Authorization="Bearer t") == 200


@pytest.mark.parametrize(
    ("host", "token", "warns"),
    [("127.0.0.2", [], False), ("0.0.0.0", [], True), ("0.0.0.0", ["--token=t"], False)],
)
def test_listening_beyond_loopback_without_a_token_warns(start_server, host, token, warns):
    server = start_server("--host", host, *token)
    assert server.url == f"http://{host}:{server.port}"
    assert ("everyone who can reach" in server.log()) == warns


def test_without_a_warehouse_the_routes_say_so(server):
    with closing(RestClient(server.port)) as rest:
        assert "--warehouse" in refusal(rest.request("GET", "config"))[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--host", "nowhere"], "nowhere"), (["--allow-location", "/lake"], "--warehouse")],
)
def test_bad_options_are_named(growler, arguments, cause):
    done = growler("serve", "--port", 0, *arguments, timeout=60)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
