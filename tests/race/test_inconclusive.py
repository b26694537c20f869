"""A search that leaves something untested says so, and does not pass."""

import pytest

from tests.race.programs import INCREMENT, STALL, py

PUT = "put('a', ME)"
NOTIFY = "send('ListExports', {}).recv(1)"


def test_too_few_runs(race):
    verdict = race("inconclusive", *[PUT] * 3, "--runs=2")
    assert verdict["schedules"] == 2
    assert verdict["text"].startswith("Inconclusive: no violation in 2 schedules with no faults.")
    assert verdict["causes"][0].startswith("--runs stopped it. Raise that")
    race("clean", *[PUT] * 3, "--runs=6")
    race("clean", *[PUT] * 3, "--runs=2", "--strategy=random")


def test_the_passes_that_ended_are_named(race):
    verdict = race("inconclusive", PUT, "--runs=3", "--faults=all", check="pass")
    assert "All with no faults are clean." in verdict["text"]


def test_too_many_requests(race):
    [cause] = race("inconclusive", "for n in range(5001): put('a', n)", "--jobs=1")["causes"]
    assert "after 5000 requests" in cause


# Without --time, each would take ten minutes.


@pytest.mark.parametrize(
    "parts",
    [
        {"setup": STALL},
        {"actor": STALL},
        {"check": STALL},
        {"actor": f"count('run') < 5 or {STALL}"},
        # No order fits, so after the first race the oracle begins on its 720.
        {"actor": f"print(os.getpid()); count('run') <= 18 or {STALL}", "actors": 6},
    ],
    ids=["set-up", "first runs", "check", "search", "oracle"],
)
def test_time_bounds_the_whole_command(race, parts):
    actors = [f"{PUT}; {parts.get('actor', '')}"] * parts.get("actors", 2)
    options = ["--time=2", "--timeout=900", "--jobs=1"]
    commands = {"setup": parts.get("setup", ""), "check": parts.get("check")}
    verdict = race("inconclusive", *actors, *options, **commands)
    assert verdict["causes"] == ["--time stopped it after 2 s. Give it more time."]


def test_time_bounds_shrinking_and_keeps_the_violation(race):
    check = f"get('n') == 2 or (count('failure') > 1 and {STALL}) or sys.exit(1)"
    options = ["--time=8", "--timeout=900", "--jobs=1"]
    assert "--time ran out" in race("violation", *[INCREMENT] * 2, *options, check=check)["text"]


def test_sampling_is_clean_when_its_time_is_up_unless_it_owes_runs(race):
    stalls_later = f"{PUT}; count('run') < 10 or {STALL}"  # Seven are no schedules.
    options = ["--strategy=random", "--timeout=900", "--jobs=1"]
    assert race("clean", stalls_later, *options, "--time=8", check="pass")["schedules"] == 2
    race("inconclusive", PUT, *options, "--time=1", "--runs=1000000")


@pytest.mark.parametrize(
    ("code", "refused"),
    [
        (NOTIFY, 'the operation "ListExports"'),
        ("send('UpdateTable', {'ReplicaUpdates': []}).recv(1)", "the parameter ReplicaUpdates"),
        (
            "c = socket.create_connection((HOST, int(PORT)))\n"
            "c.sendall(b'POST / HTTP/1.0\\r\\n\\r\\n'); c.recv(1)",
            "a request that is not DynamoDB's",
        ),
    ],
    ids=["operation", "parameter", "unsigned"],
)
@pytest.mark.parametrize("strategy", ["exhaustive", "random"])
def test_a_request_that_growler_does_not_serve(race, code, refused, strategy):
    [cause] = race("inconclusive", f"{PUT}\n{code}", f"--strategy={strategy}", "--runs=2")["causes"]
    assert f"Growler does not serve {refused}, and refused it to alice." in cause


def test_a_request_that_dynamodb_refuses_too_is_the_programs_own_affair(race):
    race("clean", f"{PUT}; send('GetItem', {{'Key': 5}}).recv(1)")


@pytest.mark.parametrize(("role", "name"), [("setup", "the set-up"), ("check", "the check")])
def test_a_refusal_to_the_set_up_or_the_check(race, role, name):
    assert f"refused it to {name}." in race("inconclusive", PUT, **{role: NOTIFY})["text"]


def test_a_refusal_to_a_long_lived_program_as_it_starts(verdict_of):
    actor = f"{py(NOTIFY)}; {py(PUT, long_lived=True)}"
    verdict = verdict_of("race", "--setup", py("create()"), "--long-lived", "--actor", actor)
    assert verdict["verdict"] == "inconclusive"


def test_a_failure_that_a_refusal_may_explain_is_no_violation(race):
    race("inconclusive", f"{PUT}; call('ListExports')")
    loser_calls = "claim('lock') and delete('lock') is None or call('ListExports')"
    text = race("inconclusive", loser_calls, loser_calls)["text"]
    assert "a refused request may be to blame" in text


def test_a_refusal_that_good_runs_have_too_hides_no_violation(race):
    found = race("violation", *[f"{INCREMENT}; {NOTIFY}"] * 2)
    assert "Growler does not serve" in found["text"]


def test_output_too_long_to_compare(race):
    chatty = f"{PUT}; print('x' * 2**20)"
    assert "Only the last 1 MB of alice's output" in race("inconclusive", chatty)["text"]
    race("clean", chatty, check="pass")
