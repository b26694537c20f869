"""DuckDB with its Iceberg extension."""

from importlib.resources import files
from pathlib import Path

import duckdb

from tests.support.server import Server


def open_duckdb(folder: Path) -> duckdb.DuckDBPyConnection:
    """Has the extensions from their Python packages, and downloads nothing."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "extension_directory": str(folder / "none")}
    )
    for name in ("avro", "httpfs", "iceberg"):
        package = files(f"duckdb_extension_{name}") / f"extensions/v{duckdb.__version__}"
        connection.load_extension(str(package / f"{name}.duckdb_extension"))
    return connection


def attach(
    db: duckdb.DuckDBPyConnection, server: Server, authorization: str = "AUTHORIZATION_TYPE 'none'"
) -> None:
    db.execute(f"ATTACH '' AS lake (TYPE iceberg, ENDPOINT '{server.url}', {authorization})")
