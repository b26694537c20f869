"""DuckDB uses the REST catalog."""

import duckdb
import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog

from tests.support.duck import attach, open_duckdb


@pytest.fixture
def db(tmp_path):
    with open_duckdb(tmp_path) as connection:
        yield connection


def test_creates_changes_and_drops_a_table(db, rest_server, rest):
    attach(db, rest_server)
    db.execute("""
        CREATE SCHEMA lake.shop;
        CREATE TABLE lake.shop.orders (id BIGINT, city VARCHAR);
        INSERT INTO lake.shop.orders VALUES (1, 'Oslo'), (2, 'Oslo'), (3, 'Oslo');
        UPDATE lake.shop.orders SET city = 'Lima' WHERE id = 2;
        DELETE FROM lake.shop.orders WHERE id = 3;
        CREATE TABLE lake.shop.copied AS FROM lake.shop.orders;
    """)
    for name in ("orders", "copied"):
        assert db.sql(f"FROM lake.shop.{name} ORDER BY id").fetchall() == [(1, "Oslo"), (2, "Lima")]

    db.execute("DROP TABLE lake.shop.orders")
    listed = rest.ok("GET", "namespaces/shop/tables")["identifiers"]
    assert listed == [{"namespace": ["shop"], "name": "copied"}]


def test_shares_tables_with_pyiceberg_and_commits_two_at_once(db, rest_server):
    catalog = RestCatalog("growler", uri=rest_server.url)
    catalog.create_namespace("shop")
    first = pa.table({"id": [1]})
    tables = [catalog.create_table(name, first.schema) for name in ("shop.a", "shop.b")]
    tables[0].append(first)
    attach(db, rest_server)

    db.execute("""
        BEGIN;
        INSERT INTO lake.shop.b FROM lake.shop.a;
        INSERT INTO lake.shop.a VALUES (2);
        COMMIT;
    """)

    found = [sorted(table.refresh().scan().to_arrow()["id"].to_pylist()) for table in tables]
    assert found == [[1, 2], [1]]


@pytest.mark.parametrize("version", [2, 3])
def test_alters_and_renames_a_table(db, rest_server, rest, version):
    attach(db, rest_server)
    db.execute(f"""
        CREATE SCHEMA lake.shop;
        CREATE TABLE lake.shop.orders (id BIGINT, tags INT[]) WITH ('format-version' = {version});
        INSERT INTO lake.shop.orders VALUES (1, [5]), (2, []);
        ALTER TABLE lake.shop.orders ADD COLUMN city VARCHAR;
        ALTER TABLE lake.shop.orders SET PARTITIONED BY (city);
        INSERT INTO lake.shop.orders VALUES (3, NULL, 'Lima');
        DELETE FROM lake.shop.orders WHERE id = 2;
        ALTER TABLE lake.shop.orders RENAME TO sales;
    """)
    found = db.sql("FROM lake.shop.sales ORDER BY id").fetchall()
    assert found == [(1, [5], None), (3, None, "Lima")]
    metadata = rest.ok("GET", "namespaces/shop/tables/sales")["metadata"]
    assert (metadata["format-version"], metadata["default-spec-id"]) == (version, 1)


def test_sends_a_token(db, start_server, warehouse):
    server = start_server("--warehouse", warehouse, "--token", "secret")
    with pytest.raises(duckdb.Error, match=r"401|Unauthorized"):
        attach(db, server, "TOKEN 'wrong'")
    attach(db, server, "TOKEN 'secret'")
    db.execute("CREATE SCHEMA lake.shop; CREATE TABLE lake.shop.orders AS SELECT 7 AS id")
    assert db.sql("FROM lake.shop.orders").fetchall() == [(7,)]
