"""Tests of S3's rules share one server, and each has a bucket of its own."""

import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

from tests.support.s3 import connect_s3
from tests.support.server import Server


@pytest.fixture(scope="module")
def s3(growler_binary: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Any]:
    with closing(Server(growler_binary, "--data", tmp_path_factory.mktemp("data"))) as server:
        server.wait_until_ready()
        with closing(connect_s3(server.url)) as client:
            yield client


@pytest.fixture
def bucket(s3: Any) -> str:
    name = f"b-{uuid.uuid4().hex}"
    s3.create_bucket(Bucket=name)
    return name


@pytest.fixture
def url(s3: Any, bucket: str) -> str:
    """Of the bucket."""
    return f"{s3.meta.endpoint_url}/{bucket}"
