"""A catalog that exports its schemas, through the command line, REST and Confluent's client."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from confluent_kafka.schema_registry import SchemaRegistryClient
from google.protobuf import descriptor_pb2, message_factory

from tests.support.lake import Lake

DETECT = "growler.change-detection"
VERSION = "growler.schema.version"
WRITER = "growler.schema.writer"


@dataclass
class Exporting:
    lake: Lake
    registry_url: str  # Where consumers look.
    options: list[str] = field(default_factory=list)  # Those that choose the registry.

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        place = ["--endpoint", self.lake.server.url, "--warehouse", self.lake.warehouse]
        words = [self.lake.binary, "catalog", "--json", *place, *self.options, *arguments]
        return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)

    def ok(self, *arguments: object) -> Any:
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def create(self, name: str, *options: str) -> subprocess.CompletedProcess[str]:
        columns = ["--column", "id:long:required"]
        return self.run("create-table", name, *columns, "--property", f"{DETECT}=true", *options)

    def id_of(self, name: str) -> Any:
        return self.ok("show-table", name).get("schema-id")

    def history(self, name: str) -> Any:
        return self.ok("schema", name)["subjects"]

    def client(self, **settings: str) -> SchemaRegistryClient:
        return SchemaRegistryClient({"url": self.registry_url, "max.retries": 0, **settings})

    def text(self, schema_id: Any) -> str:
        text = self.client().get_schema(schema_id).schema_str
        assert text is not None
        return text


def message_class(source: str) -> Any:
    """The first message of a .proto file, as protoc compiles it."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "row.proto").write_text(source)
        command = ["protoc", "--descriptor_set_out=/dev/stdout", "row.proto"]
        compiled = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    [file] = descriptor_pb2.FileDescriptorSet.FromString(compiled).file
    return message_factory.GetMessages([file])[f"{file.package}.{file.message_type[0].name}"]
