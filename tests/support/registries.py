"""A real Confluent-compatible registry on loopback, and a gate in front of it."""

import base64
import http.client
import json
import subprocess
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.seaweedfs import START_SECONDS, free_ports


class Apicurio:
    """Keeps its schemas in memory."""

    PATH = "/apis/ccompat/v7"

    def __init__(self, jar: Path, folder: Path) -> None:
        [self.port] = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}{self.PATH}"
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        options += ["-Dquarkus.http.host=127.0.0.1", f"-Dquarkus.http.port={self.port}"]
        self._log = folder / "log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                ["java", *options, "-jar", jar], cwd=folder, stdout=log, stderr=log
            )

    def ask(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, self.PATH + path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                if self.ask("GET", "/subjects")[0] == 200:
                    return
            except OSError:
                pass
            time.sleep(0.2)
        raise AssertionError(f"Apicurio did not start\n{self._log.read_text()}")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


class Gate:
    """Asks for basic authentication. `answers` replaces those to a method; None gives none."""

    CREDENTIALS = "ada:open: sesame"

    def __init__(self, registry: Apicurio) -> None:
        self.answers: dict[str, tuple[int, bytes] | None] = {}
        self._closing = threading.Event()
        gate = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                wanted = f"Basic {base64.b64encode(gate.CREDENTIALS.encode()).decode()}"
                answer: tuple[int, bytes] | None
                if self.headers["Authorization"] != wanted:
                    answer = 401, json.dumps({"error_code": 401, "message": "Who?"}).encode()
                elif self.command in gate.answers:
                    answer = gate.answers[self.command]
                else:
                    answer = registry.ask(self.command, self.path, body)
                if answer is None:
                    gate._closing.wait()
                    return
                self.send_response_only(answer[0])
                self.end_headers()
                self.wfile.write(answer[1])

            do_GET = do_POST = do_DELETE = answer  # noqa: N815 - the base class's names.

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()

    def close(self) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
