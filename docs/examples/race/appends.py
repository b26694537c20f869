"""python appends.py COMMAND uses PyIceberg on the REST catalog at this program's endpoint."""

import json
import os
import sys
from pathlib import Path

import pyarrow as pa
from pyiceberg.catalog.rest import RestCatalog

catalog = RestCatalog("lake", uri=os.environ["AWS_ENDPOINT_URL"])

match sys.argv[1:]:
    case ["setup"]:
        catalog.create_namespace("db")
        catalog.create_table("db.visits", pa.schema({"who": pa.string()}))
    case ["append"]:
        catalog.load_table("db.visits").append(pa.table({"who": [os.environ["GROWLER_ACTOR"]]}))
    case ["check"]:
        results = json.loads(Path(os.environ["GROWLER_RESULTS"]).read_text())
        expected = sorted(name for name, result in results.items() if result["status"] == 0)
        rows = sorted(catalog.load_table("db.visits").scan().to_arrow()["who"].to_pylist())
        sys.exit(None if rows == expected else f"{expected} succeeded, but the rows are {rows}")
    case _:
        sys.exit(f"unknown command: {sys.argv[1:]}")
