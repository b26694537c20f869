"""python -m tools.bench.s3 build/growler WEED measures S3 beside SeaweedFS, on one core each."""

import argparse
import http.client
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from tests.support.seaweedfs import SeaweedFs
from tests.support.server import Server as Growler
from tools.bench.dynamo.figures import ratios, spread
from tools.bench.dynamo.load import FIRST_SERIAL, SERIAL, Client, Load
from tools.bench.dynamo.servers import LOOPBACK, OFFLINE, BenchError, Server, running_on

SMALL = "x" * 1024
LARGE_BYTES = 100_000_000
OBJECTS = 1000
LISTED = 100


def send(server: Server, method: str, path: str, body: bytes | None = None) -> bytes:
    with closing(http.client.HTTPConnection(LOOPBACK, server.port)) as connection:
        connection.request(method, f"/bench{path}", body)
        reply = connection.getresponse()
        text = reply.read()
    if reply.status != http.HTTPStatus.OK:
        raise BenchError(f"{server.name}: {method} {path}: {reply.status} {text[:200]!r}")
    return text


def script(method: str, path: str, body: str = "") -> bytes:
    head = f"{method} /bench{path} HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}\0".encode()


def measures(client: Client, seconds: float) -> dict[str, Callable[[Server], float]]:
    large = random.Random(1).randbytes(LARGE_BYTES)

    def rate(request: bytes, is_right: Callable[[bytes], bool]) -> Callable[[Server], float]:
        def measure(server: Server) -> float:
            run = client.play(server, request, Load(16, seconds, wrap=OBJECTS))
            if not all(map(is_right, run.samples.values())):
                raise BenchError(f"{server.name} gave a wrong answer")
            return run.per_cpu_second

        return measure

    def throughput(method: str) -> Callable[[Server], float]:
        def measure(server: Server) -> float:
            began = time.perf_counter()
            reply = send(server, method, "/large", large if method == "PUT" else None)
            took = time.perf_counter() - began
            if method == "GET" and reply != large:
                raise BenchError(f"{server.name} gave other bytes")
            return LARGE_BYTES / 1e6 / took

        return measure

    listing = script("GET", f"?list-type=2&prefix=read/&max-keys={LISTED}")
    return {
        "Put 1 KB": rate(script("PUT", f"/write/{SERIAL}", SMALL), lambda body: body == b""),
        "Get 1 KB": rate(script("GET", f"/read/{SERIAL}"), lambda body: body == SMALL.encode()),
        f"List {LISTED} keys": rate(listing, lambda body: body.count(b"<Key>") == LISTED),
        "Put 100 MB, in MB/s": throughput("PUT"),
        "Get 100 MB, in MB/s": throughput("GET"),
    }


def start(binary: Path, weed: Path, stack: ExitStack) -> list[Server]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / "peer").mkdir()
    peer = stack.enter_context(closing(SeaweedFs(weed, folder / "peer", anonymous=True)))
    peer.make_bucket("bench")
    servers = [Server("SeaweedFS", int(peer.url.rpartition(":")[2]), peer.pid)]
    for name, options in [("In memory", []), ("With --data", ["--data", str(folder / "data")])]:
        growler = stack.enter_context(closing(Growler(binary, *options)))
        growler.wait_until_ready()
        servers.append(Server(name, growler.port, growler.pid))
        send(servers[-1], "PUT", "")
    return servers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("growler", type=Path)
    parser.add_argument("weed", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5)
    arguments = parser.parse_args()
    os.environ.update(OFFLINE, AWS_DEFAULT_REGION="us-east-1")
    cores = sorted(os.sched_getaffinity(0))
    client = Client(arguments.growler.parent / "tools/bench/http_load", {cores[-1]})
    with ExitStack() as stack:
        with running_on({cores[0]}):
            servers = start(arguments.growler.resolve(), arguments.weed.resolve(), stack)
        stack.enter_context(running_on(client.cores))
        for server in servers:
            for number in range(OBJECTS):
                send(server, "PUT", f"/read/{FIRST_SERIAL + number}", SMALL.encode())
        print("| Work | SeaweedFS | In memory | Ratio | With `--data` | Ratio |")
        print("|---|--:|--:|--:|--:|--:|")
        for name, measure in measures(client, arguments.seconds).items():
            # The first round warms up.
            rounds = [list(map(measure, servers)) for _ in range(arguments.rounds + 1)][1:]
            peer, *own = map(list, zip(*rounds, strict=True))
            cells = [name, f"{statistics.median(peer):,.0f}"]
            for rates in own:
                cells += [f"{statistics.median(rates):,.0f}", spread(ratios(rates, peer), "x")]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
