"""`growler lake discover`, `sync` and `report`, and small tables for them to find."""

import gzip
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.support.rest_bodies import SCHEMA

UUID = "0a5c1f0e-0000-4000-8000-000000000001"


@dataclass
class Survey:
    binary: Path

    def command(self, *arguments: object) -> list[str]:
        return [str(word) for word in (self.binary, "lake", *arguments, "--json")]

    def run(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        command = self.command(*arguments)
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def ok(self, *arguments: object) -> list[Any]:
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def figures(self, *arguments: object) -> dict[str, Any]:
        return {table["name"]: table for table in self.ok("report", *arguments)}


def metadata_of(table: Path, **members: Any) -> dict[str, Any]:
    return {
        "format-version": 1,
        "table-uuid": UUID,
        "location": table.as_uri(),
        "last-updated-ms": 1,
        "last-column-id": 1,
        "schema": SCHEMA,
        "partition-spec": [],
    } | members


def iceberg_table(table: Path, *names: str, hint: bytes | None = None, **members: Any) -> Path:
    """Adds metadata files. A name without an ending gets the usual one."""
    (table / "metadata").mkdir(parents=True, exist_ok=True)
    text = json.dumps(metadata_of(table, **members)).encode()
    for name in names:
        file = table / "metadata" / (name if ".json" in name else f"{name}.metadata.json")
        file.write_bytes(gzip.compress(text) if ".gz" in name else text)
    if hint is not None:
        (table / "metadata/version-hint.text").write_bytes(hint)
    return table


def configuration(file: Path, *databases: Any, **more: Any) -> Path:
    """JSON is YAML too. Other keywords go into metadataExtractorConfig."""
    extractor = {"parserConfig": [{"lake": "main", "databases": databases}], **more}
    file.write_text(json.dumps({"version": "V1", "metadataExtractorConfig": extractor}))
    return file
