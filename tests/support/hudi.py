"""Hudi timelines in both layouts, made up for what the public tables lack: archives and gaps."""

import io
import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq

FILE_BYTES = 1000


def record(name: str, **fields: Any) -> dict[str, Any]:
    optional = [{"name": key, "type": ["null", kind]} for key, kind in fields.items()]
    return {"type": "record", "name": name, "fields": optional}


STAT = record("Stat", fileId="string", path="string", numWrites="long", fileSizeInBytes="long")
COMMIT = record(
    "Commit",
    partitionToWriteStats={"type": "map", "values": {"type": "array", "items": STAT}},
    compacted="boolean",
)
ENTRY = record(
    "Entry",
    hoodieCommitMetadata=COMMIT,
    commitTime="string",
    actionType="string",
    actionState="string",
)
RESTORE = record("Restore", instantsToRollback={"type": "array", "items": "string"})


def time_of(number: int) -> str:
    return f"20240101000000{number:03}"


def metadata_of(number: int) -> dict[str, Any]:
    """Each commit adds one file of one row."""
    stat = {"fileId": f"f{number}", "path": f"p/f{number}.parquet", "numWrites": 1}
    return {"partitionToWriteStats": {"p": [stat | {"fileSizeInBytes": FILE_BYTES}]}}


def container(schema: Any, datum: Any) -> bytes:
    fastavro.writer(out := io.BytesIO(), schema, [datum])
    return out.getvalue()


def sized(data: bytes, form: str = ">i") -> bytes:
    return struct.pack(form, len(data)) + data


def log_block(numbers: list[int]) -> bytes:
    datums = []
    for number in numbers:
        for state in ("INFLIGHT", "COMPLETED"):
            done = metadata_of(number) if state == "COMPLETED" else None
            entry = {"commitTime": time_of(number), "actionType": "commit", "actionState": state}
            out = io.BytesIO()
            fastavro.schemaless_writer(out, ENTRY, entry | {"hoodieCommitMetadata": done})
            datums.append(sized(out.getvalue()))
    content = struct.pack(">ii", 3, len(datums)) + b"".join(datums)
    header = struct.pack(">ii", 1, 2) + sized(json.dumps(ENTRY).encode())
    block = struct.pack(">ii", 1, 3) + header + sized(content, ">q") + struct.pack(">iq", 0, 0)
    return b"#HUDI#" + sized(block, ">q")


@dataclass
class HudiTable:
    path: Path
    layout: int = 1
    history: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        hoodie = self.path / ".hoodie"
        self.active = hoodie if self.layout == 1 else hoodie / "timeline"
        self.archived = self.active / ("archived" if self.layout == 1 else "history")
        self.archived.mkdir(parents=True)
        (hoodie / "hoodie.properties").write_text(
            f"hoodie.table.name={self.path.name}\nhoodie.timeline.layout.version={self.layout}\n"
        )

    def begin(self, number: int) -> None:
        inflight = "inflight" if self.layout == 1 else "commit.inflight"
        for ending in ("commit.requested", inflight):
            (self.active / f"{time_of(number)}.{ending}").touch()

    def complete(self, number: int, action: str, contents: bytes) -> None:
        times = time_of(number) + ("" if self.layout == 1 else f"_{time_of(999)}")
        (self.active / f"{times}.{action}").write_bytes(contents)

    def commit(self, *numbers: int) -> None:
        for number in numbers:
            self.begin(number)
            plain = json.dumps(metadata_of(number)).encode()
            avro = container(COMMIT, metadata_of(number))
            self.complete(number, "commit", plain if self.layout == 1 else avro)

    def forget(self, *numbers: int) -> None:
        for number in numbers:
            for file in self.active.glob(f"{time_of(number)}*"):
                file.unlink()

    def restore(self, number: int, undone: int) -> None:
        self.forget(undone)
        datum = {"instantsToRollback": [time_of(undone)]}
        self.complete(number, "restore", container(RESTORE, datum))

    def archive(self, *numbers: int, file: int = 1) -> None:
        """In layout 1 it appends to that file."""
        if self.layout == 1:
            with (self.archived / f".commits_.archive.{file}_1-0-1").open("ab") as log:
                log.write(log_block(list(numbers)))
        else:
            self.history.append(f"{time_of(numbers[0])}_{time_of(numbers[-1])}_0.parquet")
            columns = {
                "instantTime": [time_of(number) for number in numbers],
                "action": ["commit"] * len(numbers),
                "metadata": [container(COMMIT, metadata_of(number)) for number in numbers],
            }
            pq.write_table(pa.table(columns), self.archived / self.history[-1], compression="gzip")
            manifest = {"files": [{"fileName": name} for name in self.history]}
            (self.archived / f"manifest_{len(self.history)}").write_text(json.dumps(manifest))
            (self.archived / "_version_").write_text(str(len(self.history)))
        self.forget(*numbers)
