"""Programs that use their random numbers for more than ids."""

import pytest

from tests.race.programs import INCREMENT

BOTH_COUNT = "assert get('n') == 2"
ADD = (
    "call('UpdateItem', Key=key('n'), UpdateExpression='ADD v :one',"
    " ExpressionAttributeValues={':one': {'N': '1'}})"
)
COIN = "os.urandom(1)[0] % 2"


@pytest.mark.parametrize("seed", [1, 4])
@pytest.mark.parametrize("strategy", ["exhaustive", "random"])
def test_a_bug_behind_a_coin_is_found_whatever_the_seed(race, verdict_of, strategy, seed):
    actors = [f"{INCREMENT} if {COIN} else {ADD}", ADD]
    found = race("violation", *actors, f"--seed={seed}", f"--strategy={strategy}", check=BOTH_COUNT)
    assert verdict_of("replay", found["trace"])["verdict"] == "violation"


PICKS = {
    "a request": f"get('a') if {COIN} else put('a', 1)",
    "a new item": f"put(ME + str({COIN}), 1)",
    "one of many new items": "put('shard' + str(int.from_bytes(os.urandom(2)) % 5000), 1)",
    "a long pause": "sleep(os.urandom(1)[0] / 8); put('a', 1)",
    "an item of the set-up": "put(str(os.urandom(1)[0] % 200), 1)",
}


@pytest.mark.parametrize("actor", PICKS.values(), ids=PICKS)
def test_no_exhaustive_search_clears_a_program_that_picks(race, actor):
    setup = "for n in range(200): put(str(n), 0)"
    [cause] = race("inconclusive", actor, actor, setup=setup, check="pass")["causes"]
    assert "decide something by chance" in cause


def test_ids_values_and_pauses_are_no_decisions(race):
    actor = "sleep(os.urandom(1)[0] / 1000); put(os.urandom(4).hex(), os.urandom(1)[0]); " + ADD
    verdict = race("clean", actor, actor, check=BOTH_COUNT)
    assert "With 4 other sets of those, they sent the same kinds of request." in verdict["text"]


def test_the_jitter_of_a_heartbeat_is_no_decision(race):
    beats = "lambda: [(sleep(2 + os.urandom(1)[0] / 64), put(ME, 1)) for _ in iter(int, 1)]"
    actor = (
        f"import threading; threading.Thread(target={beats}, daemon=True).start(); sleep(20); {ADD}"
    )
    race("clean", actor, check="assert get('n') == 1")


def test_chance_that_only_a_conflict_reaches_is_tried(race):
    actor = f"if claim('lock'): {INCREMENT}; delete('lock')\nelse: get('a'); get('b'); get('c')"
    actor += f"; put('bad', {COIN}); get('d')"
    for seed in (1, 2):
        race("violation", actor, actor, f"--seed={seed}", check="assert not get('bad')")


def test_the_serial_oracle_draws_what_the_run_drew(race):
    actor = f"put(ME + str({COIN}), os.urandom(1)[0]); {ADD}"
    race("clean", actor, actor, "--strategy=random", "--runs=6")
