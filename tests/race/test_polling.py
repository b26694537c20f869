"""Telling an actor that waits for another from one that works, or that gives up."""

from pathlib import Path

import pytest

from tests.race.programs import INCREMENT, LOCKED

ADD = (
    "call('UpdateItem', Key=key('n'), UpdateExpression='ADD v :one',"
    " ExpressionAttributeValues={':one': {'N': '1'}})"
)
BOTH_COUNT = "assert get('n') == 2"
BRIEFLY = "--max-wait=1"


@pytest.mark.parametrize(
    "before",
    [
        "[put(f'row{n}', 1) for n in range(250)]",
        "[get('n') for _ in range(5)]",
        "[get('n') for _ in range(40)]",
        "[(get('n'), get('n'), put('own', n)) for n in range(5)]",
    ],
    ids=["long job", "6 reads", "41 reads", "reads between writes"],
)
def test_progress_is_not_polling(race, before):
    options = ["--long-lived", "--shrink=0"]
    race("violation", f"{before}; {INCREMENT}", ADD, *options, check=BOTH_COUNT)


def test_pct_finds_a_race_after_many_reads(race):
    actor = f"[get('n') for _ in range(5)]; {INCREMENT}"
    race("violation", actor, ADD, "--long-lived", "--strategy=pct", check=BOTH_COUNT)


def test_long_work_that_only_a_race_leads_to_is_not_polling(race):
    long_job = f"[put(f'row{{n}}', 1) for n in range(300)]; {INCREMENT}"
    alice = f"if get('phase') == 1: {long_job}\nelse: {ADD}"
    bob = f"put('phase', 1); put('phase', 2); {ADD}"
    race("violation", alice, bob, "--long-lived", "--shrink=0", "--timeout=600", check=BOTH_COUNT)


def test_reading_many_items_is_not_polling(race):
    keys = "[f'00000000-0000-4000-8000-00000000000{n}' for n in range(6)]"
    shipper = f"[get(k) for k in {keys}]; get('frozen') or put('shipped', 1)"
    race("violation", shipper, "put('frozen', 1); print(get('shipped'))", "--long-lived")


def test_a_true_polling_loop_ends_clean_and_the_verdict_says_so(race):
    verdict = race("clean", LOCKED, LOCKED, "--long-lived", BRIEFLY, check=BOTH_COUNT)
    assert "alice and bob polled without giving up" in verdict["text"]
    assert "for longer than 1 s" in verdict["text"]


def test_retries_that_run_out_are_followed_to_their_end(race, verdict_of):
    barges_in = f"any(claim('lock') for _ in range(15)); {INCREMENT}; delete('lock')"
    found = race("violation", barges_in, barges_in, "--long-lived", check=BOTH_COUNT)
    assert verdict_of("replay", found["trace"])["verdict"] == "violation"


def test_retries_that_run_out_safely_are_clean(race):
    gives_up = f"assert any(claim('lock') for _ in range(8)); {INCREMENT}; delete('lock')"
    verdict = race("clean", gives_up, gives_up, "--long-lived", "--may-fail")
    assert "polled" not in verdict["text"]


def test_a_wait_does_not_hide_retries_later_in_the_program(race):
    wait = "while not get('go'): sleep(0.01)"
    alice = f"{wait}\n[get('n') for _ in range(6)]; {INCREMENT}"
    options = ["--long-lived", "--shrink=0", "--max-wait=2"]
    race("violation", alice, f"put('go', 1); {ADD}", *options, check=BOTH_COUNT)


def test_a_wait_does_not_hide_the_same_loop_with_another_mind(race):
    alice = (
        "urgent = get('closing'); tries = 0\n"
        "while not claim('lock') and not (urgent and tries > 8): tries += 1\n"
        f"{INCREMENT}; delete('lock')"
    )
    bob = f"while not claim('lock'): pass\nput('closing', 1); {INCREMENT}; delete('lock')"
    race("violation", alice, bob, "--long-lived", "--shrink=0", "--max-wait=2", check=BOTH_COUNT)


def test_a_quick_poller_gets_the_time_to_give_up(race):
    steals = (
        "end = time.time() + 2\n"
        "while not claim('lock'):\n if time.time() > end: put('stolen', 1); break\n"
        "delete('lock')"
    )
    race(
        "violation", steals, steals, "--long-lived", "--shrink=0", check="assert not get('stolen')"
    )


def test_giving_up_at_another_moment_each_time_is_inconclusive(race):
    # As a loop with a deadline does, but without the clock.
    waiter = "tries = max(60 - 3 * count('run'), 5); any(get('go') for _ in range(tries))"
    [cause] = race("inconclusive", waiter, "put('go', 1)", "--jobs=1")["causes"]
    assert "alice gives up waiting after a number of requests that differs" in cause


def test_a_wait_that_keeps_writing_is_inconclusive(race):
    beat = "n = 0\nwhile get('busy'): n += 1; put('beat', n)"
    actors = [beat, "put('busy', 1); put('busy', 0)"]
    verdict = race("inconclusive", *actors, "--long-lived", "--runs=8", check="pass")
    assert any("alice neither ended nor settled" in cause for cause in verdict["causes"])


def test_a_failed_write_is_polling_whatever_its_values(race):
    spin = (
        "while True:\n"
        " try: call('PutItem', Item=item('lock', os.urandom(4).hex()),"
        " ConditionExpression='attribute_not_exists(id)'); break\n"
        " except LookupError: pass\n"
        "delete('lock')"
    )
    race("clean", spin, spin, "--long-lived", "--runs=100", BRIEFLY)


def test_random_replies_do_not_make_each_wait_a_new_one(race):
    holder = "put('lock', os.urandom(4).hex()); put('a', 1); put('a', 2); delete('lock')"
    waiter = "polls = 0\nwhile get('lock'): sleep(0.01); polls += 1; polls != 10 or count('probe')"
    race("clean", holder, waiter, BRIEFLY, "--timeout=600", check="pass")
    assert [path.name for path in Path().glob("probe*")] == ["probe1"]


def test_an_order_in_which_an_actor_waits_in_vain_is_no_serial_order(race):
    race("clean", "while not get('go'): sleep(0.01)", "put('go', 1)", BRIEFLY)


@pytest.mark.full
def test_a_lock_that_its_holder_took_to_the_grave_is_found(race, verdict_of):
    options = ["--faults=crash", BRIEFLY]
    found = race("violation", LOCKED, LOCKED, *options, check="pass")
    assert "only repeated requests that changed nothing" in found["text"]
    assert verdict_of("replay", found["trace"])["check"] == "every actor finishes"
