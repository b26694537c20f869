"""Growler finds the endpoint that botocore finds. Each candidate here is on this machine."""

import queue
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import botocore.session
import pytest

from tests.support.faulty_proxy import FaultyProxy
from tests.support.raw_client import STREAM_OPERATIONS, RawClient
from tests.support.streams import stream

PROFILE = "[default]\nendpoint_url = {url}/profile\n"
SERVICES = """
[services other]
dynamodb =
  endpoint_url = {url}/other
[services mine]
sqs =
  endpoint_url = {url}/sqs
dynamodb =
  # A comment.
  endpoint_url = {url}/dynamodb

s3 =
\tendpoint_url = {url}/s3
"""
WITH_SERVICES = PROFILE + "services = mine\n" + SERVICES
IGNORING = PROFILE + "ignore_configured_endpoint_urls = True\n"
ANY = {"AWS_ENDPOINT_URL": "{url}/any"}
OWN = {"AWS_ENDPOINT_URL_DYNAMODB": "{url}/own", "AWS_ENDPOINT_URL_S3": "{url}/own"}
IGNORE = "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"
# The config file, the credentials file, and the variables.
CASES = {
    "nothing": ("", "", {}),
    "profile": (PROFILE, "", {}),
    "another profile": ("[profile work]\nendpoint_url = {url}/work\n", "", {}),
    "chosen": (PROFILE + "[profile work]\nendpoint_url = {url}/work", "", {"AWS_PROFILE": "work"}),
    "credentials file": (PROFILE, "[default]\nendpoint_url = {url}/keys\n", {}),
    "services": (WITH_SERVICES, "", {}),
    "services that are not used": (PROFILE + SERVICES, "", {}),
    "services without s3": (PROFILE + "services = other\n" + SERVICES, "", {}),
    "variable": (WITH_SERVICES, "", ANY),
    "service's variable": (WITH_SERVICES, "", ANY | OWN),
    "ignored by variable": (WITH_SERVICES, "", ANY | OWN | {IGNORE: "true"}),
    "ignored by profile": (IGNORING, "", ANY),
    "not ignored after all": (IGNORING, "", {IGNORE: "false"}),
}


@pytest.fixture
def recorder():
    """Refuses each request, and notes its URL. It is also the proxy on the way to Amazon."""

    class Handler(BaseHTTPRequestHandler):
        def refuse(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.urls.put(
                f"https://{self.path}" if self.command == "CONNECT" else server.url + self.path
            )
            self.send_response_only(403)
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_CONNECT = do_POST = do_GET = do_HEAD = refuse  # noqa: N815 - the base class's names.

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.urls = f"http://127.0.0.1:{server.server_port}", queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def configure(recorder, tmp_path, monkeypatch):
    def configure(config, credentials="", variables=(), url=recorder.url):
        monkeypatch.delenv("AWS_ENDPOINT_URL")
        monkeypatch.setenv("https_proxy", recorder.url)
        files = {"AWS_CONFIG_FILE": config, "AWS_SHARED_CREDENTIALS_FILE": credentials}
        for name, text in files.items():
            (tmp_path / name).write_text(text.format(url=url))
            monkeypatch.setenv(name, str(tmp_path / name))
        for name, value in dict(variables).items():
            monkeypatch.setenv(name, value.format(url=url))

    return configure


@pytest.fixture
def serve(tmp_path):
    return ["serve", "--port=0", "--warehouse", tmp_path, "--dynamodb-region=eu-west-1"]


def botocores(service):
    return botocore.session.Session().create_client(service, "eu-west-1").meta.endpoint_url


@pytest.mark.parametrize("case", CASES)
def test_dynamodb(growler_binary, recorder, configure, serve, case):
    configure(*CASES[case])
    with subprocess.Popen([growler_binary, *serve], stderr=subprocess.DEVNULL) as process:
        try:
            assert recorder.urls.get().removesuffix(":443") == botocores("dynamodb")
        finally:
            process.kill()


@pytest.mark.parametrize("case", CASES)
def test_s3(growler, configure, monkeypatch, case):
    # Arrow takes no proxy, so it is not loaded. An error names the endpoint, which is not HTTP.
    configure(*CASES[case], url="ftp://127.0.0.1")
    monkeypatch.setenv("GROWLER_ARROW_MODULE", "/no/arrow")
    expected = botocores("s3")
    cause = "/no/arrow" if expected.endswith(".amazonaws.com") else f"'{expected}' is not a URL"
    assert cause in growler("serve", "--port=0", "--warehouse=s3://bucket/house").stderr


@pytest.mark.parametrize("apart", [True, False])
def test_streams_have_their_own_endpoint_or_else_that_of_their_tables(lake, configure, apart):
    with closing(RawClient(lake.server.port)) as db:
        name = db.new_table(StreamSpecification=stream())
        db("PutItem", TableName=name, Item={"pk": {"S": "a"}})

    def proxy():
        return closing(FaultyProxy(lake.server.port, lambda send, *call: send(*call)))

    with proxy() as tables, proxy() as streams:
        config = f"[default]\nservices = s\n[services s]\ndynamodb =\n endpoint_url = {tables.url}"
        configure(config + f"\ndynamodb_streams =\n endpoint_url = {streams.url}" * apart)
        assert botocores("dynamodbstreams") == streams.url or not apart
        lake.ok("ingest", f"dynamodb:{name}", "--source-region=eu-west-1")
    for_streams = {operation for operation, _ in streams.requests}
    for_tables = {operation for operation, _ in tables.requests}
    assert for_streams <= STREAM_OPERATIONS
    assert ("GetRecords" in for_streams, "GetRecords" in for_tables) == (apart, not apart)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[default]\nservices = typo\n" + SERVICES, "[services typo], which is missing"),
        ("[default]\nservices = s\n[services s]\ndynamodb =\nendpoint_url = {url}", "indented"),
        ("[default]\nservices = s\n[services s]\ndynamodb =\n  endpoint_url", "line 5"),
        ("endpoint_url = {url}", "line 1"),
    ],
)
def test_a_mistake_does_not_lead_to_amazon(growler, recorder, configure, serve, config, cause):
    configure(config)
    done = growler(*serve)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert recorder.urls.empty()
