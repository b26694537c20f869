"""A real S3 server on loopback."""

import json
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

SERVICES = ("master", "volume", "filer", "s3")
START_SECONDS = 120
KEY = "test"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


class SeaweedFs:
    """Checks signatures. Its one access key and its secret are both KEY."""

    def __init__(self, program: Path, folder: Path, anonymous: bool = False) -> None:
        """`anonymous` lets unsigned requests in too."""
        identities: list[dict[str, object]] = [
            {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": KEY}]}
        ]
        identities += [{"name": "anonymous"}] * anonymous
        (folder / "s3.json").write_text(
            json.dumps({"identities": [each | {"actions": ["Admin"]} for each in identities]})
        )
        names = [f"{service}.port{kind}" for service in SERVICES for kind in ("", ".grpc")]
        self._ports = dict(zip(names, free_ports(len(names)), strict=True))
        options = {
            "dir": ".",
            "ip": "127.0.0.1",
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 1000,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
            **self._ports,
        }
        self.url = f"http://127.0.0.1:{self._ports['s3.port']}"
        self.client = boto3.client(
            "s3",
            endpoint_url=self.url,
            aws_access_key_id=KEY,
            aws_secret_access_key=KEY,
            config=Config(retries={"total_max_attempts": 1}),
        )
        self._log = folder / "log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [program, "server", *(f"-{name}={value}" for name, value in options.items())],
                cwd=folder,
                env={"HOME": str(folder), "TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def pid(self) -> int:
        return self._process.pid

    def make_bucket(self, name: str) -> None:
        """Returns once the bucket takes objects."""
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                if name not in [each["Name"] for each in self.client.list_buckets()["Buckets"]]:
                    self.client.create_bucket(Bucket=name)
                # Once it has a volume, a new master holds up writes until it is 15 seconds old.
                for _ in range(2):
                    self.client.put_object(Bucket=name, Key="ready", Body=b"?")
                self.client.delete_object(Bucket=name, Key="ready")
                return
            except (BotoCoreError, ClientError):
                time.sleep(0.05)
        raise AssertionError(f"SeaweedFS did not start\n{self._log.read_text()}")

    def urls(self, bucket: str, prefix: str) -> set[str]:
        """Without the empty objects that stand for folders."""
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        keys = [entry["Key"] for page in pages for entry in page.get("Contents", [])]
        return {f"s3://{bucket}/{key}" for key in keys if not key.endswith("/")}

    def close(self) -> None:
        self._process.kill()  # It would take ten seconds to stop in good order.
        self._process.wait()
        self.client.close()
        for service in SERVICES:
            port = self._ports[f"{service}.port.grpc"]
            Path(f"/tmp/seaweedfs-{service}-grpc-{port}.sock").unlink(missing_ok=True)
