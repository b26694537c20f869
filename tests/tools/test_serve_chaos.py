"""`growler serve --chaos` shows DynamoDB's faults to an ordinary client."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError, ConnectionClosedError

from tests.support.dynamodb import connect, index, table

TABLE = table(
    "items", "id", types={"id": "S", "tag": "S"}, GlobalSecondaryIndexes=[index("by-tag", "tag")]
)
THROTTLES = {
    "ThrottlingException",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
}
TRIES = 200


def key(name):
    return {"id": {"S": name}}


def increment(name):
    return {
        "TableName": "items",
        "Key": key(name),
        "UpdateExpression": "ADD n :one",
        "ExpressionAttributeValues": {":one": {"N": "1"}},
    }


def outcome(call, **request):
    """Makes a call, and gives "ok", "silence" or the error's name."""
    try:
        call(**request)
    except ClientError as error:
        return error.response["Error"]["Code"]
    except ConnectionClosedError:
        return "silence"
    return "ok"


def insist(call, **request):
    for _ in range(TRIES):
        try:
            return call(**request)
        except (ClientError, ConnectionClosedError):
            continue
    pytest.fail(f"{TRIES} attempts failed")


def number(client, name, *, strong=True):
    reply = insist(client.get_item, TableName="items", Key=key(name), ConsistentRead=strong)
    return int(reply["Item"]["n"]["N"]) if "Item" in reply else 0


def make_table(client):
    for _ in range(TRIES):
        outcome(client.create_table, **TABLE)
        if outcome(client.scan, TableName="items") == "ok":
            return
    pytest.fail("the table never became ready")


@pytest.fixture
def chaos(start_timeless):
    """chaos(FAULTS, ODDS, ARGUMENT, ...) gives a server with the table, and a client of it."""
    clients = []

    def start(faults, odds, *arguments, seed=1):
        flags = ("--chaos", str(seed), "--faults", faults, "--fault-odds", str(odds))
        server = start_timeless(*flags, *arguments)
        clients.append(connect(server.url))
        make_table(clients[-1])
        return server, clients[-1]

    yield start
    for client in clients:
        client.close()


@pytest.fixture
def retrying():
    """retrying(SERVER) is a client that sends a request up to four times."""
    config = Config(retries={"mode": "standard", "total_max_attempts": 4})
    return lambda server: closing(boto3.client("dynamodb", endpoint_url=server.url, config=config))


def test_a_lost_reply_makes_boto3_add_twice(chaos, retrying):
    # Creating the table takes the first fault.
    server, _ = chaos("lost-reply", 1, "--max-faults", "2")
    with retrying(server) as client:
        reply = client.update_item(**increment("a"))
        assert reply["ResponseMetadata"]["RetryAttempts"] == 1
        assert number(client, "a") == 2
    assert "(UpdateItem): lost-reply: it was applied, and the reply was lost" in server.log()


def test_the_token_of_boto3_makes_a_resent_transaction_apply_once(chaos, retrying):
    server, _ = chaos("lost-reply", 1, "--max-faults", "2")
    with retrying(server) as client:
        reply = client.transact_write_items(TransactItems=[{"Update": increment("a")}])
        assert reply["ResponseMetadata"]["RetryAttempts"] == 1
        assert number(client, "a") == 1


def test_an_outage_fails_one_call_until_boto3_gives_up(chaos, retrying):
    server, plain = chaos("outage", 4)
    with retrying(server) as client:
        attempts = []
        client.meta.events.register("before-send", lambda **_: attempts.append(1))
        done = next(
            n for n in range(TRIES) if outcome(client.update_item, **increment("a")) != "ok"
        )
    assert len(attempts) == done + 4
    assert number(plain, "a") == done
    assert "(UpdateItem): outage: nothing was applied" in server.log()


def test_a_late_request_lands_after_its_retry(chaos, retrying):
    server, plain = chaos("late-request", 4)
    with retrying(server) as client:
        for name in map(str, range(TRIES)):
            reply = client.update_item(**increment(name), ReturnValues="UPDATED_NEW")
            # At most three requests overtake a late one.
            settled = [number(plain, name) for _ in range(4)][-1]
            if settled > int(reply["Attributes"]["n"]["N"]):
                assert reply["ResponseMetadata"]["RetryAttempts"] > 0
                assert "(UpdateItem) arrives before request" in server.log()
                return
    pytest.fail("no request landed after its retry")


def test_eventual_reads_go_back_in_time_and_strong_ones_do_not(chaos):
    _, client = chaos("stale-read", 16)
    seen = []
    for count in range(1, 21):
        client.update_item(**increment("a"))
        assert number(client, "a") == count
        seen.append(number(client, "a", strong=False))
        assert seen[-1] <= count
    assert seen != sorted(seen)


def test_an_index_shows_an_item_under_both_keys_or_neither(chaos):
    _, client = chaos("index-lag", 16)
    seen = set()
    for name in map(str, range(TRIES)):
        for tag in ("old", "new"):
            client.put_item(TableName="items", Item={**key(name), "tag": {"S": tag}})
        items = client.scan(TableName="items", IndexName="by-tag")["Items"]
        seen.add("+".join(sorted(item["tag"]["S"] for item in items if item["id"]["S"] == name)))
        if len(seen) == 4:
            break
    assert seen == {"", "old", "new", "new+old"}


def test_reads_converge_while_faults_go_on(chaos):
    # At these odds every read that can lag does.
    server, client = chaos("index-lag", 1)
    client.put_item(TableName="items", Item={**key("a"), "tag": {"S": "old"}})
    assert client.scan(TableName="items", IndexName="by-tag")["Count"] == 0
    server.advance_clock(3)
    assert all(client.scan(TableName="items", IndexName="by-tag")["Count"] for _ in range(10))


def test_a_write_conflicts_with_a_slow_transaction(chaos):
    _, client = chaos("slow-transaction", 1)
    both = [{"Update": increment(name)} for name in "ab"]
    transactions, updates = [], []
    with ThreadPoolExecutor(1) as pool:
        while "TransactionConflictException" not in updates:
            rival = pool.submit(outcome, client.transact_write_items, TransactItems=both)
            while not rival.done():
                updates.append(outcome(client.update_item, **increment("a")))
            transactions.append(rival.result())
    assert number(client, "b") == transactions.count("ok")
    assert number(client, "a") == transactions.count("ok") + updates.count("ok")


def test_a_throttled_write_applies_nothing(chaos):
    _, client = chaos("throttle", 2)
    outcomes = [outcome(client.update_item, **increment("a")) for _ in range(40)]
    assert set(outcomes) == {"ok", *THROTTLES}
    assert number(client, "a") == outcomes.count("ok")


def test_a_batch_hands_back_just_what_it_did_not_write(chaos):
    _, client = chaos("throttle", 2)
    sizes = set()
    for batch in range(TRIES):
        names = {f"{batch}{letter}" for letter in "abc"}
        puts = [{"PutRequest": {"Item": {**key(name), "n": {"N": "1"}}}} for name in sorted(names)]
        reply = insist(client.batch_write_item, RequestItems={"items": puts})
        left = {
            put["PutRequest"]["Item"]["id"]["S"]
            for put in reply["UnprocessedItems"].get("items", [])
        }
        assert {name for name in names if number(client, name) == 0} == left
        sizes.add(len(left))
        if len(sizes) == 3:
            break
    assert sizes == {0, 1, 2}


def test_a_500_did_or_did_not_apply(chaos):
    _, client = chaos("server-error", 3)
    seen = {
        (outcome(client.update_item, **increment(name)), number(client, name))
        for name in map(str, range(30))
    }
    assert seen == {("ok", 1), ("InternalServerError", 0), ("InternalServerError", 1)}


def test_the_seed_decides_the_faults(chaos):
    def run(seed):
        server, client = chaos("throttle,server-error,lost-reply", 5, seed=seed)
        outcomes = [outcome(client.update_item, **increment("a")) for _ in range(30)]
        return outcomes, number(client, "a"), server.log()

    first = run(7)
    assert run(7) == first
    assert run(8)[0] != first[0]


def test_it_behaves_once_the_budget_is_spent(chaos):
    server, client = chaos("throttle", 1, "--max-faults", "5")
    assert {outcome(client.update_item, **increment("a")) for _ in range(10)} == {"ok"}
    assert server.log().count("chaos: ") == 5


def test_what_was_applied_is_in_the_data_directory(chaos, start_server, data_directory):
    server, client = chaos("all", 16, "--data", data_directory)
    both = [{"Update": increment(name)} for name in "ab"]
    for token in map(str, range(8)):
        insist(client.transact_write_items, TransactItems=both, ClientRequestToken=token)
    assert "(TransactWriteItems): " in server.log()
    assert server.stop() == 0
    with closing(connect(start_server("--data", data_directory).url)) as calm:
        assert (number(calm, "a"), number(calm, "b")) == (8, 8)


def test_a_kill_keeps_all_of_a_transaction_or_none(chaos, start_server, data_directory):
    server, client = chaos("slow-transaction", 1, "--data", data_directory)
    both = [{"Update": increment(name)} for name in "ab"]
    with ThreadPoolExecutor(1) as pool:
        transaction, seen = None, 0
        while (found := number(client, "a")) == seen or transaction.done():
            if transaction is None or transaction.done():
                seen = number(client, "a")
                transaction = pool.submit(client.transact_write_items, TransactItems=both)
        server.stop(signal.SIGKILL)
    with closing(connect(start_server("--data", data_directory).url)) as calm:
        assert (number(calm, "a"), number(calm, "b")) == (found, found)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--chaos many", "--chaos"),
        ("--chaos -1", "--chaos"),
        ("--chaos 1 --faults gremlins", "'gremlins' is not a fault"),
        ("--chaos 1 --faults throttle,crash", "crash happens in a client"),
        ("--chaos 1 --faults clock-skew", "clock-skew happens in a client"),
        ("--chaos 1 --fault-odds 0", "--fault-odds"),
        ("--chaos 1 --max-faults -1", "--max-faults"),
        ("--faults throttle", "--chaos"),
        ("--fault-odds 5", "--chaos"),
        ("--max-faults 5", "--chaos"),
    ],
)
def test_bad_flags_are_refused(growler, data_directory, flags, complaint):
    result = growler("serve", "--port", 0, "--data", data_directory, *flags.split(), timeout=60)
    assert result.returncode > 0
    assert complaint in result.stderr
    assert not data_directory.exists()
