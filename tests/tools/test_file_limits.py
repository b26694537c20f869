"""Files and replies that are huge or endless get a clear refusal, with 1 GB of memory."""

import gzip
import json
import socket
import subprocess
import zlib
from contextlib import closing, suppress

import pytest

from tests.support.memory_cap import MB, is_sanitized, memory_cap
from tests.support.raw_client import RawClient

ITEM = b'{"Item":{"pk":{"S":"a"}}}\n'


@pytest.fixture
def capped(growler, growler_binary, tmp_path):
    """capped(STATUS, ARGUMENT, ...) runs a command, and gives its standard error."""

    def run(status, *arguments):
        done = growler(*arguments, preexec_fn=memory_cap(growler_binary), cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


@pytest.fixture
def importing(start_capped):
    """The start of an import command. The server must still serve after the test."""
    server = start_capped()
    with closing(RawClient(server.port)) as db:
        name = db.new_table()
        yield ["import", "--endpoint", server.url, "--table", name]
        assert db("ListTables")["TableNames"] == [name]


def pour(write, start, repeated):
    """Writes until the reader has gone."""
    with suppress(ConnectionError):
        write(start)
        while True:
            write(repeated)


GZIP_HEADER = gzip.compress(b"")[:10]
ENDLESS = {
    "blanks": (ITEM, b" \n", "No item ends within 64 MB"),
    "blanks in an item": (b'{"Item":{', b" ", "not closed within 16 MB"),
    "blank lines in an item": (b'{"Item":{', b" \n", "No item ends within 64 MB"),
    "string": (b'{"Item":{"pk":{"S":"', b"x", "not closed within 16 MB"),
    "brackets": (b'{"Item":{"pk":', b"[", "Nesting"),
    "counts": (b"{", b'"NextToken":"%b",' % (b"x" * 1000), "No item ends within 64 MB"),
}
ENDLESS_GZIP = {
    name: (gzip.compress(start), gzip.compress(text * (MB // len(text))), cause)
    for name, (start, text, cause) in ENDLESS.items()
} | {
    "empty members": (gzip.compress(ITEM), gzip.compress(b"") * 1000, "no text for 1 MB"),
    "empty blocks": (GZIP_HEADER, b"\0\0\0\xff\xff" * 1000, "no text for 1 MB"),
}


@pytest.mark.parametrize(("start", "repeated", "cause"), ENDLESS_GZIP.values(), ids=ENDLESS_GZIP)
def test_an_endless_gzip_file_ends_the_import(growler_binary, importing, start, repeated, cause):
    with subprocess.Popen(
        [growler_binary, *importing, "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=memory_cap(growler_binary),  # noqa: PLW1509 - the test has one thread.
    ) as process:
        pour(process.stdin.write, start, repeated)
        message = process.stderr.read().decode()
    assert process.returncode == 2, message
    assert cause in message
    assert "nothing was imported" in message


def test_items_may_lie_64_mb_apart(capped, importing, tmp_path):
    for blanks, status in [(64 * MB - 100, 0), (65 * MB, 2)]:
        (tmp_path / "items.json").write_bytes(ITEM + b" " * blanks + ITEM.replace(b'"a"', b'"b"'))
        capped(status, *importing, "items.json")


def test_a_wide_item_is_refused(capped, importing, tmp_path):
    (tmp_path / "wide.json").write_bytes(b'{"Item":{"a":{"SS":[%b""]}}}' % (b'"",' * 5_000_000))
    assert "line 1: This holds more than 2000000 values" in capped(2, *importing, "wide.json")


def test_manifests_are_limited(capped, importing, tmp_path):
    entry = b'{"dataFileS3Key":"a"}\n'
    listing, summary = tmp_path / "manifest-files.json", tmp_path / "manifest-summary.json"
    for text, cause in [
        (entry * 100_000, "data/a: No such file"),
        (entry * 100_001, "more than 100000 files"),
        (entry * 3_000_000, "more than 100000 files"),
        (entry.replace(b'"a"', b'"%b"' % (b"a/" * 30 * MB)), "longer than 4096 bytes"),
        (b"\n" * (64 * MB + 1), "may have 64 MB"),
    ]:
        listing.write_bytes(text)
        assert cause in capped(2, *importing, tmp_path)
    listing.write_bytes(entry)
    summary.write_bytes(b'{"a":[%b0]}' % (b"0," * 31 * MB))
    assert "more than 10000000" in capped(2, *importing, tmp_path)


@pytest.fixture
def catalog(capped):
    def run(status, *arguments):
        return capped(status, "catalog", "--data", "data", *arguments)

    run(0, "create-namespace", "db")
    return run


def test_schemas_are_limited(catalog, tmp_path):
    def create(status, columns, name_bytes=4000):
        """All but one are in a struct with a long name, which each dotted name repeats."""
        inner = [{"name": str(number), "type": "int"} for number in range(columns - 1)]
        outer = {"name": "x" * name_bytes, "type": {"type": "struct", "fields": inner}}
        (tmp_path / "schema.json").write_text(json.dumps({"type": "struct", "fields": [outer]}))
        return catalog(status, *command, "schema.json")

    command = ["create-table", "db.t", "--warehouse", "lake", "--schema"]
    assert "may have 50000 columns" in create(2, 50_001)
    assert "may have 50000 columns" in create(2, 300_000)
    assert "larger than the limit" in catalog(2, *command, "/dev/zero")
    assert "bytes in all" in create(2, 50_000)
    create(0, 50_000, name_bytes=660)


def test_table_metadata_is_limited(growler_binary, catalog, tmp_path):
    catalog(0, "create-table", "db.t", "--warehouse", "lake", "--column", "id:long")
    [first] = tmp_path.glob("lake/**/*.metadata.json")
    valid = first.read_bytes()

    def register(status, contents, name="new.metadata.json"):
        (tmp_path / name).write_bytes(contents)
        return catalog(status, "register-table", "db.new", tmp_path / name)

    def with_values(count):
        present = sum(valid.count(mark) for mark in b"[{,") + 1
        return b'{"more":[%b{}],%b' % (b"0," * (count - present - 2), valid[1:])

    assert "more than 2000000 values" in register(2, with_values(2_000_001))
    assert "more than 2000000 values" in register(2, with_values(60_000_000))
    assert "more than 200 levels" in register(2, b"[" * 50 * MB)
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH)
    again = packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH)
    assert "at most 134217728 bytes" in register(2, start + again * 5000, "a.gz.metadata.json")
    register(0, with_values(2_000_000))
    # What could not be read again is not written.
    assert "more than 2000000 values" in catalog(2, "commit", "db.new", "--set", "a=b")

    if not is_sanitized(growler_binary):
        with (tmp_path / "huge.metadata.json").open("wb") as huge:
            huge.truncate(1000 * MB)
        assert "out of memory" in catalog(1, "register-table", "db.huge", huge.name)


# Empty choices, steps, and scripts, which take two bytes each.
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"\x2a\0", 1, ""),
        (b"\x32\0", 2, "another way"),
        (b"\x3a\x80\x08" + b"\x22\0" * 512, 2, "bad name"),
    ],
    ids=["choices", "steps", "scripts"],
)
def test_a_trace_of_tiny_parts_fits_in_memory(capped, tmp_path, body, status, cause):
    capped(1, "sim", "commit-commit", "--mutant", "self-conflict", "--trace", "run.trace")
    trace = tmp_path / "run.trace"
    body = trace.read_bytes().partition(b"\n")[2] + body * ((4 * MB - 50_000) // len(body))
    trace.write_bytes(b"growler trace 1 %08x\n%b" % (zlib.crc32(body), body))
    message = capped(status, "replay", trace)
    assert cause in message
    assert "out of memory" not in message


OK = b"HTTP/1.1 200 OK\r\n"
REPLIES = {
    "endless headers": (OK, b"X-Pad: x\r\n" * 1000),
    "endless body": (OK + b"\r\n", b" " * MB),
    "wide body": (
        OK + b"Connection: close\r\nContent-Length: %d\r\n\r\n[" % (128 * MB),
        b"0," * MB,
    ),
}


@pytest.mark.parametrize(("start", "repeated"), REPLIES.values(), ids=REPLIES)
def test_a_huge_reply_is_dropped_and_asked_for_again(growler_binary, tmp_path, start, repeated):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with subprocess.Popen(
            [growler_binary, "export", "--endpoint", url, "--table", "things", tmp_path / "out"],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=memory_cap(growler_binary),  # noqa: PLW1509 - the test has one thread.
        ) as process:
            with listener.accept()[0] as peer:
                peer.recv(MB)
                pour(peer.sendall, start, repeated)
            with listener.accept()[0] as peer:
                peer.recv(MB)
                peer.sendall(b"HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n")
                message = process.stderr.read()
    assert process.returncode == 1, message
    assert "HTTP status 418" in message
