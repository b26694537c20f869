"""Splitting a search among machines, and going on after a violation."""

import pytest

from tests.race.programs import INCREMENT

LAST_WRITER = "put('a', ME); put('b', ME); put('a', ME + '!')"


@pytest.mark.parametrize(
    "options",
    [[LAST_WRITER], ["--faults=lost-reply,throttle"], ["--strategy=random", "--runs=20"]],
    ids=["orders", "faults", "sample"],
)
def test_each_shard_does_a_part_and_says_so(race, options):
    actors = [LAST_WRITER, "put('a', 1); put('b', 2)", "--long-lived", *options]
    whole = race("clean", *actors, check="pass")["schedules"]
    parts = [race("clean", *actors, f"--shard={index}/2", check="pass") for index in (1, 2)]
    assert "of shard 2/2" in parts[1]["text"]
    assert "only if all 2 shards are" in parts[0]["text"]
    assert all(0 < part["schedules"] < whole for part in parts)


def test_a_shard_that_gets_none_of_a_sample_does_not_pass(race):
    empty = race("error", INCREMENT, INCREMENT, "--strategy=random", "--runs=2", "--shard=4/4")
    assert "leaves nothing to run" in empty["text"]


def test_a_bad_shard_is_refused(growler):
    done = growler("race", "--actor=true", "--shard=3/2")
    assert (done.returncode, "is not I/N" in done.stderr) == (2, True)


def test_keep_going_shows_each_kind_once_with_a_trace_of_its_own(race, verdict_of):
    claims = "claim('a') or put('doubt', 1); put('n', 1)"
    deletes = (
        "call('DeleteItem', Key=key('n'), ReturnValues='ALL_OLD').get('Attributes')"
        " or put('doubt', 1)"
    )
    resends = (
        "_send = send\n"
        "def call(operation, **request):\n"
        " try: return reply(_send(operation, request))\n"
        " except ConnectionError: return reply(_send(operation, request))\n"
        "claim.__globals__['call'] = call\n"
    )
    options = ["--faults=lost-reply", "--keep-going", "--shrink=0"]
    found = race(
        "violation", f"{resends}{claims}; {deletes}", *options, check="assert not get('doubt')"
    )
    assert "2 violations of 2 kinds" in found["text"]
    traces = [violation["trace"] for violation in found["violations"]]
    assert [verdict_of("replay", trace)["verdict"] for trace in set(traces)] == ["violation"] * 2


def test_without_faults_the_same_mistake_is_shown_once(race):
    options = ["--long-lived", "--keep-going", "--shrink=0"]
    found = race("violation", INCREMENT, INCREMENT, *options, check="assert get('n') == 2")
    assert "2 violations of 1 kind" in found["text"]
