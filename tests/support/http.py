"""HTTP byte by byte, for requests that no client library would send."""

import http.client
import json
import socket
from dataclasses import dataclass
from typing import Any

TIMEOUT_SECONDS = 120


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


def head(operation: str, *headers: str, start: str = "POST / HTTP/1.1") -> bytes:
    """A request up to its body."""
    lines = [
        start,
        "Host: 127.0.0.1",
        "Content-Type: application/x-amz-json-1.0",
        f"X-Amz-Target: DynamoDB_20120810.{operation}",
        *headers,
    ]
    return "".join(f"{line}\r\n" for line in [*lines, ""]).encode()


def request(operation: str, body: Any, *headers: str, start: str = "POST / HTTP/1.1") -> bytes:
    """A whole request. A body that is not bytes is written as JSON."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return head(operation, f"Content-Length: {len(data)}", *headers, start=start) + data


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS)
        self._input = self.socket.makefile("rb")

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def receive(self) -> Reply:
        status_line = self._input.readline()
        assert status_line.startswith(b"HTTP/1."), f"not a reply: {status_line!r}"
        headers = http.client.parse_headers(self._input)
        body = self._input.read(int(headers.get("Content-Length", 0)))
        return Reply(int(status_line.split()[1]), headers, body)

    def exchange(self, data: bytes) -> Reply:
        self.send(data)
        return self.receive()

    def closed_by_server(self) -> bool:
        """Waits for the server's next move."""
        return self._input.read(1) == b""

    def close(self) -> None:
        self._input.close()
        self.socket.close()
