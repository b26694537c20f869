"""A boto3 client of Growler's S3, and requests that no client would send."""

import http.client
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from tests.support.http import TIMEOUT_SECONDS, Reply

MIB = 1024 * 1024


def connect_s3(url: str, key: str = "test", secret: str = "test", **config: Any) -> Any:
    """Each request is sent once, unless `config` has retries."""
    return boto3.client(
        "s3",
        endpoint_url=url,
        aws_access_key_id=key,
        aws_secret_access_key=secret,
        config=Config(**{"retries": {"total_max_attempts": 1}} | config),
    )


@contextmanager
def refused(code: str, message: str = "") -> Iterator[None]:
    with pytest.raises(ClientError) as caught:
        yield
    error = caught.value.response["Error"]
    assert (error["Code"], message in error.get("Message", "")) == (code, True), error


def fetch(method: str, url: str, body: Any = None, headers: dict[str, str] | None = None) -> Reply:
    """Sends the URL's path as it is, unsigned."""
    address = urlsplit(url).netloc
    with closing(http.client.HTTPConnection(address, timeout=TIMEOUT_SECONDS)) as connection:
        connection.request(method, url.partition(address)[2], body, headers or {})
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())


def read(client: Any, bucket: str, key: str, **request: Any) -> bytes:
    return bytes(client.get_object(Bucket=bucket, Key=key, **request)["Body"].read())


def keys_in(client: Any, bucket: str, **request: Any) -> list[str]:
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, **request)
    return [entry["Key"] for page in pages for entry in page.get("Contents", [])]
