"""boto3, as an application would use it. It checks x-amz-crc32 on every reply."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from decimal import Decimal

import boto3
import pytest
from boto3.dynamodb.conditions import Attr, Key
from boto3.dynamodb.types import Binary

from tests.support.dynamodb import ONE_ATTEMPT, index, scan_all, table

ORDERS = table(
    "orders",
    "customer",
    "id",
    types={"customer": "S", "id": "N", "stage": "S", "price": "N"},
    GlobalSecondaryIndexes=[index("by-stage", "stage", "id", projection="KEYS_ONLY")],
    LocalSecondaryIndexes=[index("by-price", "customer", "price")],
)
FIRST = {"customer": "ada", "id": 1}


@pytest.fixture
def orders(server):
    """The table, through the layer of boto3 that takes plain Python values."""
    resource = boto3.resource("dynamodb", endpoint_url=server.url, config=ONE_ATTEMPT)
    created = resource.create_table(**ORDERS)
    created.wait_until_exists()
    return created


@pytest.fixture
def client(orders):
    """The same layer's client, for the calls that are not about one table."""
    return orders.meta.client


def put_all(orders, items):
    with orders.batch_writer() as batch:
        for item in items:
            batch.put_item(item)


def test_a_table_is_created_listed_and_deleted(orders, client):
    described = client.describe_table(TableName="orders")["Table"]
    assert described["TableStatus"] == "ACTIVE"
    assert described["KeySchema"] == ORDERS["KeySchema"]
    assert isinstance(described["CreationDateTime"], datetime)
    assert client.list_tables()["TableNames"] == ["orders"]
    with pytest.raises(client.exceptions.ResourceInUseException):
        client.create_table(**ORDERS)

    orders.delete()
    orders.wait_until_not_exists()
    with pytest.raises(client.exceptions.ResourceNotFoundException):
        orders.get_item(Key=FIRST)


def test_every_attribute_type_comes_back_as_it_was_put(orders):
    item = {
        **FIRST,
        "text": 'Zoë 🐻 "\\\n\0',
        "exact": Decimal("1234567890123456789.0123456789012345678"),
        "bytes": Binary(b"\0\xff"),
        "paid": True,
        "nothing": None,
        "lines": [{"sku": "", "tags": []}, 2],
        "strings": {"a", "b"},
        "numbers": {Decimal("-1e-130"), Decimal("2.5")},
        "binaries": {Binary(b"\1"), Binary(b"\2")},
    }
    orders.put_item(Item=item)
    assert orders.get_item(Key=FIRST)["Item"] == item


def test_an_update_expression_changes_an_item_in_place(orders):
    orders.put_item(Item={**FIRST, "price": Decimal("0.1"), "notes": ["a"], "draft": True})
    updated = orders.update_item(
        Key=FIRST,
        UpdateExpression="SET price = price + :more, notes = list_append(notes, :notes) "
        "REMOVE draft ADD tags :tags",
        ExpressionAttributeValues={":more": Decimal("0.2"), ":notes": ["b"], ":tags": {"gift"}},
        ReturnValues="ALL_NEW",
    )
    expected = {**FIRST, "price": Decimal("0.3"), "notes": ["a", "b"], "tags": {"gift"}}
    assert updated["Attributes"] == expected
    assert orders.delete_item(Key=FIRST, ReturnValues="ALL_OLD")["Attributes"] == expected
    assert "Item" not in orders.get_item(Key=FIRST)


def test_queries_and_scans_are_paged(orders, client):
    items = [{"customer": "ada", "id": number, "filler": "x" * 50_000} for number in range(60)]
    put_all(orders, items)

    query = client.get_paginator("query").paginate(
        TableName="orders",
        KeyConditionExpression=Key("customer").eq("ada") & Key("id").between(5, 20),
        FilterExpression=Attr("filler").exists(),
        ScanIndexForward=False,
        PaginationConfig={"PageSize": 7},
    )
    assert [item["id"] for page in query for item in page["Items"]] == list(range(20, 4, -1))
    assert orders.scan()["Count"] < len(items), "a page ends at 1 MB"
    assert scan_all(client, TableName="orders") == items


def test_a_batch_read_returns_the_items_that_exist(orders, client):
    orders.put_item(Item=FIRST)
    keys = [FIRST, {"customer": "bob", "id": 2}]
    reply = client.batch_get_item(RequestItems={"orders": {"Keys": keys}})
    assert (reply["Responses"], reply["UnprocessedKeys"]) == ({"orders": [FIRST]}, {})


def test_indexes_follow_their_table(orders):
    dear = {**FIRST, "price": 30, "stage": "open"}
    cheap = {"customer": "ada", "id": 2, "price": 4}
    put_all(orders, [dear, cheap])

    def query(name, condition):
        return orders.query(IndexName=name, KeyConditionExpression=condition)["Items"]

    assert query("by-price", Key("customer").eq("ada")) == [cheap, dear]
    assert query("by-stage", Key("stage").eq("open")) == [{**FIRST, "stage": "open"}]
    orders.put_item(Item={**dear, "stage": "sent"})
    assert query("by-stage", Key("stage").eq("open")) == []
    assert query("by-stage", Key("stage").eq("sent")) == [{**FIRST, "stage": "sent"}]


def test_an_index_that_is_added_later_holds_the_earlier_items(orders):
    orders.put_item(Item={**FIRST, "courier": "eve"})
    orders.update(
        AttributeDefinitions=[{"AttributeName": "courier", "AttributeType": "S"}],
        GlobalSecondaryIndexUpdates=[{"Create": index("by-courier", "courier")}],
    )
    found = orders.query(IndexName="by-courier", KeyConditionExpression=Key("courier").eq("eve"))
    assert found["Items"] == [{**FIRST, "courier": "eve"}]


def test_a_failed_condition_changes_nothing_and_can_return_the_item(orders, client):
    orders.put_item(Item=FIRST)
    with pytest.raises(client.exceptions.ConditionalCheckFailedException) as failure:
        orders.put_item(
            Item={**FIRST, "price": 1},
            ConditionExpression=Attr("id").not_exists(),
            ReturnValuesOnConditionCheckFailure="ALL_OLD",
        )
    assert failure.value.response["Item"] == {"customer": {"S": "ada"}, "id": {"N": "1"}}
    assert orders.get_item(Key=FIRST)["Item"] == FIRST


def test_racing_conditional_updates_never_oversell(orders, client):
    orders.put_item(Item={**FIRST, "stock": 50})

    def take_one(_):
        try:
            client.update_item(
                TableName="orders",
                Key=FIRST,
                UpdateExpression="SET stock = stock - :one",
                ConditionExpression="stock >= :one",
                ExpressionAttributeValues={":one": 1},
            )
        except client.exceptions.ConditionalCheckFailedException:
            return False
        return True

    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(take_one, range(80))) == 50
    assert orders.get_item(Key=FIRST)["Item"]["stock"] == 0


def purchase(number, price):
    """Adds an order, and charges it to the first item's credit."""
    charge = {
        "TableName": "orders",
        "Key": FIRST,
        "UpdateExpression": "SET credit = credit - :price",
        "ConditionExpression": "credit >= :price",
        "ExpressionAttributeValues": {":price": price},
    }
    order = {"TableName": "orders", "Item": {"customer": "ada", "id": number}}
    return [{"Put": order}, {"Update": charge}]


def test_a_transaction_applies_whole_or_not_at_all(orders, client):
    orders.put_item(Item={**FIRST, "credit": 10})
    client.transact_write_items(TransactItems=purchase(2, price=7))
    with pytest.raises(client.exceptions.TransactionCanceledException) as failure:
        client.transact_write_items(TransactItems=purchase(3, price=7))

    reasons = failure.value.response["CancellationReasons"]
    assert [reason["Code"] for reason in reasons] == ["None", "ConditionalCheckFailed"]
    gets = [{"Get": {"TableName": "orders", "Key": {**FIRST, "id": n}}} for n in (1, 2, 3)]
    assert client.transact_get_items(TransactItems=gets)["Responses"] == [
        {"Item": {**FIRST, "credit": 3}},
        {"Item": {"customer": "ada", "id": 2}},
        {},
    ]


def test_a_token_makes_a_transaction_apply_once(orders, client):
    orders.put_item(Item={**FIRST, "credit": 10})
    for _ in range(2):
        client.transact_write_items(TransactItems=purchase(2, price=1), ClientRequestToken="t")
    with pytest.raises(client.exceptions.IdempotentParameterMismatchException):
        client.transact_write_items(TransactItems=purchase(2, price=5), ClientRequestToken="t")
    assert orders.get_item(Key=FIRST)["Item"]["credit"] == 9
