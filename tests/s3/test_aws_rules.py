"""Rules that show only in what AWS was recorded or documented to answer."""

import pytest

from tests.support.s3 import connect_s3, fetch, read, refused


@pytest.mark.parametrize("form", ['"{}"', "{}", '"{}', '{}"'])
def test_a_condition_needs_neither_quote_of_its_etag(s3, bucket, form):
    etag = form.format(s3.put_object(Bucket=bucket, Key="a", Body=b"old")["ETag"].strip('"'))
    s3.put_object(Bucket=bucket, Key="a", Body=b"new", IfMatch=etag)
    with refused("PreconditionFailed"):
        s3.put_object(Bucket=bucket, Key="a", Body=b"newer", IfMatch=etag)
    assert read(s3, bucket, "a") == b"new"


def test_an_error_names_its_request_in_the_body_too(url):
    reply = fetch("GET", f"{url}/absent")
    element = f"<RequestId>{reply.headers['x-amz-request-id']}</RequestId>"
    assert reply.body.decode().endswith(f"{element}</Error>")


def test_an_object_that_looks_like_an_error_is_left_alone(s3, bucket):
    s3.put_object(Bucket=bucket, Key="a", Body=b"<Error></Error>")
    assert read(s3, bucket, "a") == b"<Error></Error>"


@pytest.mark.parametrize(
    ("sent", "returned"),
    [
        ("a_b = c?", "a_b = c?"),
        ("=?utf-8?q?two_words?=", "two words"),
        ("=?UTF-8?B?b25l?= =?UTF-8?Q?two?=", "onetwo"),
        ("=?UTF-8?B?w7wgXz8=?=", "=?UTF-8?Q?=C3=BC_=5F=3F?="),
        ("=?UTF-8?Q?a=0D=0Ab?=", "=?UTF-8?B?YQ0KYg==?="),
        ("=?UTF-8?Q?cut=4?=", "=?UTF-8?Q?cut=4?="),
        ("=?UTF-8?Q?=FF?=", "=?UTF-8?Q?=FF?="),
        ("=?UTF-8?Q?open", "=?UTF-8?Q?open"),
    ],
)
def test_user_metadata_is_decoded_and_encoded_again(s3, bucket, sent, returned):
    s3.put_object(Bucket=bucket, Key="a", Metadata={"note": sent})
    assert s3.head_object(Bucket=bucket, Key="a")["Metadata"] == {"note": returned}


def test_metadata_is_latin_1_in_a_header_and_utf_8_in_a_query(s3, bucket, url):
    fetch("PUT", f"{url}/a?x-amz-meta-query=%C3%BC", b"", {"x-amz-meta-header": "\xfc"})
    word = "=?UTF-8?Q?=C3=BC?="
    assert s3.head_object(Bucket=bucket, Key="a")["Metadata"] == {"header": word, "query": word}


def test_a_form_is_refused_by_name_under_a_token(start_server):
    server = start_server("--token", "secret")
    connect_s3(server.url, secret="secret").create_bucket(Bucket="forms")
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    reply = fetch("POST", f"{server.url}/forms", b"--x--\r\n", headers)
    assert (reply.status, b"HTML forms" in reply.body) == (501, True)
