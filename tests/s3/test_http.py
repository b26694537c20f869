"""How S3's requests and bodies travel."""

import base64
import zlib
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from botocore.httpchecksum import AwsChunkedWrapper, Crc32Checksum

from tests.support.http import Connection
from tests.support.s3 import MIB, connect_s3, fetch, keys_in, read

SIZES = pytest.mark.parametrize("size", [100, 2 * MIB], ids=["small", "streamed"])


@pytest.fixture
def connection(url):
    with closing(Connection(urlsplit(url).port)) as opened:
        yield opened


def put_head(path, size, *headers):
    lines = [f"PUT /{path} HTTP/1.1", "Host: localhost", f"Content-Length: {size}", *headers]
    return "".join(f"{line}\r\n" for line in [*lines, ""]).encode()


@SIZES
@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
def test_an_aws_chunked_body_with_a_trailer(s3, bucket, url, tmp_path, size, framing):
    data = b"0123456789" * (size // 10)
    (tmp_path / "data").write_bytes(data)
    with (tmp_path / "data").open("rb") as file:
        body = AwsChunkedWrapper(file, Crc32Checksum, "x-amz-checksum-crc32", 70_000).read()
    headers = {
        "Content-Encoding": "aws-chunked",
        "x-amz-content-sha256": "STREAMING-UNSIGNED-PAYLOAD-TRAILER",
        "x-amz-decoded-content-length": str(len(data)),
        "x-amz-trailer": "x-amz-checksum-crc32",
    }
    for code, bad in [(b"BadDigest", body.replace(b"456", b"654")), (b"Incomplete", body[:-60])]:
        assert code in fetch("PUT", f"{url}/a", framing(bad), headers).body
    assert keys_in(s3, bucket) == []
    assert fetch("PUT", f"{url}/a", framing(body), headers).status == 200
    got = s3.get_object(Bucket=bucket, Key="a", ChecksumMode="ENABLED")
    assert (got["Body"].read(), got.get("ContentEncoding")) == (data, None)
    assert base64.b64decode(got["ChecksumCRC32"]) == zlib.crc32(data).to_bytes(4)


@pytest.mark.parametrize("size", [0, 100, 2 * MIB])
def test_a_client_may_wait_for_100_continue_and_then_goes_on(connection, bucket, size):
    for _ in range(2):
        asked = connection.exchange(put_head(f"{bucket}/a", size, "Expect: 100-continue"))
        assert asked.status == 100
        assert connection.exchange(b"x" * size).status == 200
    assert len(connection.exchange(f"GET /{bucket}/a HTTP/1.1\r\n\r\n".encode()).body) == size


@pytest.mark.parametrize(
    ("path", "size", "code"),
    [("absent/a", MIB, b"NoSuchBucket"), ("{}/a", 5 * 1024 * MIB + 1, b"EntityTooLarge")],
)
def test_a_large_body_is_refused_before_it_is_sent(connection, bucket, path, size, code):
    reply = connection.exchange(put_head(path.format(bucket), size, "Expect: 100-continue"))
    assert code in reply.body
    assert connection.closed_by_server()


def test_a_download_goes_on_with_the_object_that_it_began_with(s3, bucket):
    s3.put_object(Bucket=bucket, Key="a", Body=b"1" * 30 * MIB)
    body = s3.get_object(Bucket=bucket, Key="a")["Body"]
    s3.put_object(Bucket=bucket, Key="a", Body=b"2")
    assert body.read() == b"1" * 30 * MIB


@pytest.mark.parametrize("host", ["{}.localhost:8000", "{}.s3.eu-west-1.localhost"])
def test_the_host_may_name_the_bucket(s3, bucket, host):
    headers = {"Host": host.format(bucket)}
    assert fetch("PUT", f"{s3.meta.endpoint_url}/a/b", b"x", headers).status == 200
    assert (
        b"<Key>a/b</Key>"
        in fetch("GET", f"{s3.meta.endpoint_url}/?list-type=2", None, headers).body
    )


@pytest.mark.parametrize("version", ["s3", "s3v4"])
def test_a_presigned_url_works_until_it_expires(s3, bucket, version):
    client = connect_s3(s3.meta.endpoint_url, signature_version=version)

    def presign(operation, seconds=60, **request):
        at = {"Bucket": bucket, "Key": "a b"}
        return client.generate_presigned_url(operation, at | request, ExpiresIn=seconds)

    assert fetch("PUT", presign("put_object"), b"x").status == 200
    got = fetch("GET", presign("get_object", ResponseContentType="text/x-a"))
    assert (got.body, got.headers["Content-Type"]) == (b"x", "text/x-a")
    assert fetch("DELETE", presign("delete_object", seconds=-5)).status in (400, 403)
    assert read(s3, bucket, "a b") == b"x"


def test_a_parameter_cannot_add_a_header(url):
    fetch("PUT", f"{url}/a", b"x")
    got = fetch("GET", f"{url}/a?response-content-type=a%0D%0ASet-Cookie:%20b")
    assert (got.status, got.headers["Set-Cookie"]) == (400, None)


@pytest.mark.parametrize(
    "body",
    [
        b"<Tagging><TagSet>",
        b'<!DOCTYPE a [<!ENTITY b SYSTEM "file:///etc/passwd">]><Tagging><TagSet/></Tagging>',
        b"<Tagging>" * 100_000,
    ],
    ids=["cut", "entity", "deep"],
)
def test_bad_xml_is_refused(url, body):
    assert b"MalformedXML" in fetch("PUT", f"{url}?tagging", body).body
