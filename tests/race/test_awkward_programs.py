"""Programs that pause, hang, crash, time out, fork, or send several requests at once."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.race.programs import INCREMENT, STALL, py

REAL = "--clock=real"
BOTH_AT_ONCE = "[reply(c) for c in [send('PutItem', {'Item': item(k, ME)}) for k in 'ab']]"
# Its grandchild leaves the session, and outlives its parent.
DAEMON = "(setsid sh -c 'echo $$ >> pids; exec sleep infinity' &); while [ ! -s pids ]; do :; done"


def test_a_pause_hides_no_order(race):
    paused = "n = get('n'); sleep(1); put('n', n + 1)"
    race("violation", paused, INCREMENT, "--shrink=0", check="assert get('n') == 2")


def test_several_requests_in_flight_are_raced(race):
    assert "alice #2" in race("violation", BOTH_AT_ONCE, BOTH_AT_ONCE)["text"]


def test_by_the_real_clock_they_need_a_settle_time(race):
    assert "such as --settle 50" in race("error", BOTH_AT_ONCE, REAL)["text"]
    found = race("violation", BOTH_AT_ONCE, BOTH_AT_ONCE, REAL, "--settle=250", "--shrink=0")
    assert "alice #2" in found["text"]
    assert "It assumes that bob, with a request held and 250 ms of quiet" in found["text"]


def test_a_second_request_that_comes_a_little_later_is_noticed(race):
    overlap = "c = send('GetItem', {'Key': key('a')}); sleep(0.002); get('b'); reply(c)"
    assert "--settle" in race("error", f"for _ in range(5): {overlap}", REAL)["text"]
    race("clean", f"for _ in range(2): {overlap}")


def test_like_requests_in_flight_make_exhaustive_search_inconclusive(race):
    twins = "[reply(c) for c in [send('GetItem', {'Key': key('a')}) for _ in 'ab']]"
    [cause] = race("inconclusive", twins)["causes"]
    assert "cannot tell those apart" in cause


# The third run is the first race. There bob does not begin until alice has counted.
AFTER_ALICE = "count('bob') < 3 or await_count('alice', 1); get('a')"


def test_a_request_after_the_settle_time_is_a_divergence(race):
    slow = (
        "c = send('GetItem', {'Key': key('a')})\n"
        "if count('run') == 3: sleep(1); send('GetItem', {'Key': key('b')}); count('alice')\n"
        "reply(c)"
    )
    assert (
        "raise --settle" in race("error", slow, AFTER_ALICE, REAL, "--settle=1", "--jobs=1")["text"]
    )


@pytest.mark.parametrize("then", ["", "; get('a')"], ids=["gives up", "tries again"])
def test_a_client_time_out_is_never_a_pass(race, then):
    impatient = (
        "c = send('GetItem', {'Key': key('a')})\n"
        f"if count('run') == 3: c.close(); count('alice'){then}\nelse: reply(c)"
    )
    text = race("error", impatient, AFTER_ALICE, REAL, "--jobs=1", check="pass")["text"]
    assert "alice stopped waiting for the reply to its GetItem" in text


def test_resending_a_call_that_was_answered_is_a_time_out_too(race):
    twice = "[reply(send('GetItem', {'Key': key('a')}, 'one call')) for _ in 'ab']"
    assert "The search did not choose that time-out" in race("error", twice, REAL)["text"]


def test_an_actor_that_decides_by_chance_voids_exhaustive_search(race):
    fickle = "open('n', 'a').write('x'); (get if os.path.getsize('n') % 2 else delete)('a')"
    actors = [f"{fickle}; put('a', 1)", "get('b'); put('a', 2)", "--jobs=1"]
    text = race("error", *actors, check="pass")["text"]
    assert "different things after the same choices. Step 1 was" in text
    race("clean", *actors, "--strategy=random", "--runs=4", check="pass")


@pytest.mark.parametrize(
    ("code", "check", "account"),
    [
        (
            f"get('a'); {STALL}",
            "no actor hangs",
            "For 2 s, alice neither sent a request nor ended",
        ),
        (STALL, "no actor hangs", "It never called its endpoint."),
        ("get('a')\nwhile True: print('last words')", "no actor hangs", "For 2 s"),
    ],
)
def test_a_hang_is_reported_with_output(race, verdict_of, code, check, account):
    found = race("violation", f"print('last words'); {code}", "--timeout=2")
    assert found["check"] == verdict_of("replay", found["trace"])["check"] == check
    assert account in found["text"]
    assert "| last words" in found["text"]


@pytest.mark.parametrize("line", ["exec {}", "{}", "true && {}; exit $?"])
@pytest.mark.parametrize("stop", [signal.SIGABRT, signal.SIGSEGV, signal.SIGKILL, signal.SIGTERM])
def test_a_signal_is_a_crash_but_its_exit_status_is_not(verdict_of, line, stop):
    def verdict_on(code):
        return verdict_of("race", "--actor", line.format(py(f"create(); print('last'); {code}")))

    found = verdict_on(f"os.kill(os.getpid(), {stop.value})")
    assert f"alice died of {stop.name}.\n  | last" in found["text"]
    assert verdict_of("replay", found["trace"])["check"] == "no actor crashes"
    assert f"alice exited with {128 + stop}" in verdict_on(f"sys.exit({128 + stop})")["text"]


def test_a_check_that_exits_with_130_has_failed(race):
    assert "It exited with 130." in race("violation", "get('a')", check="sys.exit(130)")["text"]


def test_a_failed_set_up_shows_its_exception_whatever_follows_it(growler):
    code = "throw Object.assign(new TypeError('no such table'), {list: Array(99).fill({a: 1})})"
    done = growler("race", "--setup", shlex.join(["node", "-e", code]), "--actor=true")
    assert "| TypeError: no such table\n" in done.stderr
    assert len(done.stderr.splitlines()) < 20


def test_only_a_mask_is_blamed_for_its_failure(race):
    assert "a mask failed" in race("error", "get('a'); print('a' * 99)", "--mask=(a*)*b")["text"]
    gone = "get('a'); os.rmdir(os.environ['GROWLER_WAREHOUSE'])"
    assert "a mask failed" not in race("error", gone)["text"]


def test_a_crash_that_needs_a_race_is_found(race):
    found = race("violation", "put('a', 1); put('a', 2)", "get('a') != 1 or os.abort()")
    assert found["check"] == "no actor crashes"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--actor=echo hello"], "alice exited with 0 and never called its endpoint"),
        (["--actor=no-such-program"], "no-such-program: not found"),
        (["--setup=echo oops; exit 3"], "the set-up exited with 3\n  | oops"),
        (["--check=no-such-check"], "the check did not run"),
        (["--check=sleep infinity", "--timeout=2"], "the check did not end within 2 s"),
        (["--long-lived"], "is long-lived, but exited with 0"),
        (["--long-lived", "--actor=cat", "--timeout=1"], "did not print `growler: ready`"),
    ],
)
def test_a_program_that_cannot_be_tested_is_an_error(growler, options, cause):
    done = growler("race", *options, "--actor", py("create()"))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_long_lived_actor_is_started_once_and_again_if_it_is_killed(race):
    actor = "open('pids', 'a').write(f'{os.getpid()}\\n'); put('a', ME); get('a')"
    starts = []
    for faults in ("none", "crash"):
        race("clean", actor, actor, "--long-lived", "--jobs=1", f"--faults={faults}", check="pass")
        starts.append(len(set(Path("pids").read_text().split())))
        Path("pids").unlink()
    assert starts[0] == 2 < starts[1]


def test_an_actor_cannot_reach_aws_by_accident(race, monkeypatch):
    for name in ["ENDPOINT_URL_DYNAMODB", "ENDPOINT_URL_S3", "PROFILE", "SESSION_TOKEN", "REGION"]:
        monkeypatch.setenv(f"AWS_{name}", "inherited")
    for name in ["CONFIG_FILE", "ACCESS_KEY_ID", "IGNORE_CONFIGURED_ENDPOINT_URLS"]:
        monkeypatch.setenv(f"AWS_{name}", "inherited")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "7")
    race("clean", *["get('a'); json.dump(dict(os.environ), open(ME, 'w'))"] * 2, "--jobs=1")
    alice, bob = (json.loads(Path(name).read_text()) for name in ("alice", "bob"))
    assert "inherited" not in alice.values()
    assert alice["AWS_ENDPOINT_URL_S3"] == alice["AWS_ENDPOINT_URL"] != bob["AWS_ENDPOINT_URL"]
    assert alice["AWS_REGION"] == alice["AWS_DEFAULT_REGION"] == "us-east-1"
    assert alice["AWS_MAX_ATTEMPTS"] == "7"


def survivors():
    return [pid for pid in Path("pids").read_text().split() if Path("/proc", pid).exists()]


@pytest.mark.parametrize("clock", ["virtual", "real"])
def test_a_daemon_ends_with_its_actor(verdict_of, clock):
    actor = f"{DAEMON}; {py('create()')}"
    assert verdict_of("race", "--actor", actor, f"--clock={clock}")["verdict"] == "clean"
    assert survivors() == []


@pytest.mark.parametrize("clock", ["virtual", "real"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_signal(growler_binary, tmp_path, stop, clock):
    stubborn = f"trap '' INT TERM HUP; {DAEMON}; echo $$ >> pids; touch begun; sleep infinity"
    command = [growler_binary, "race", "--actor", stubborn, "--jobs=1", f"--clock={clock}"]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
        while not Path("begun").exists():
            time.sleep(0.01)
        assert len(survivors()) == 2
        os.killpg(process.pid, stop)
    assert process.returncode == -stop
    while stop == signal.SIGKILL and survivors():
        time.sleep(0.01)
    assert survivors() == []
    assert stop == signal.SIGKILL or list((tmp_path / "tmp").iterdir()) == []
