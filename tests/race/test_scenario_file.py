"""Scenarios in YAML, and bad usage."""

import json
from pathlib import Path

import pytest

from tests.race.programs import INCREMENT, py

SCENARIO = f"""# A comment.
setup: {json.dumps(py("create()"))}
actors:
  - name: first
    run: sh add.sh
  - |
    true
    sh add.sh
max-faults: 1
faults: [throttle]
"""


@pytest.mark.parametrize(
    "saved",
    [
        SCENARIO.encode(),
        SCENARIO.replace("\n", "\r\n").encode("utf-8-sig"),
        SCENARIO.encode("utf-16"),
        SCENARIO.replace("\n", "\r").encode(),
        f"---\n{SCENARIO}\n\n".replace("max-faults", "Max_Faults").encode(),
    ],
    ids=["plain", "windows", "utf-16", "cr", "respelled"],
)
def test_a_file_runs_in_its_own_folder(verdict_of, saved):
    Path("folder").mkdir()
    Path("folder/add.sh").write_text(py(INCREMENT))
    Path("folder/race.yaml").write_bytes(saved)
    assert "first is: sh add.sh" in verdict_of("race", "folder/race.yaml")["text"]
    in_turn = verdict_of("race", "folder/race.yaml", "--after=bob:first", "--faults=none")
    assert in_turn["text"].startswith("No violation in any schedule with no faults (1 schedule)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has no keys"),
        ("actor: a", 'line 1: "actor" is none of the keys actors,'),
        ("actors: [a]\nactors: [b]", "line 2: actors is given twice"),
        ("actors: [a]\ncheck:", "line 2: check has no value"),
        ("actors: [a]\n---\nactors: [b]", "a second document"),
        ("actors: [a", "line 1: "),
        ("actors:\n\t- a", "does not indent with tabs"),
        ("actors: [[a]]", "one line of text is needed"),
        ("actors: [{name: a}]", "the key run is missing"),
        ("actors: [a]\nruns: many", 'line 2: "many" is not a whole number'),
        ("actors: [a]\nlong-lived: perhaps", "true or false"),
        ("actors: [a]\nstrategy: best", "is not exhaustive, random or pct"),
        ("actors: {a: x, a: y}", "two actors are called a"),
        ("actors: {a b: x}", "an actor's name may have"),
        ("actors: {a: {run: x, after: b}, b: y}", "not an actor listed before it"),
        ("actors: [a]\nclock: real\nfaults: clock-skew", "whose clock is real"),
        ("actors: [a]\nfaults: lost", "'lost' is not a fault"),
        ("actors: [a]\nmax-faults: 2", "needs faults"),
        ("actors: [a]\nmask: '('", "is not a regular expression"),
        ("actors: [a, a, a, a, a, a, a]", "give a check"),
        ("setup: a", "there is no actor"),
        pytest.param("a: " + "[" * 500_000, "line 1: ", id="deep"),
        pytest.param("#" * 2**20 + "\n", "larger than 1 MB", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(growler, text, cause):
    Path("race.yaml").write_text(text)
    done = growler("race", "race.yaml")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_options_take_the_place_of_the_files_actors_and_masks(verdict_of):
    Path("race.yaml").write_text("actors: [touch ran, touch ran]\nmask: '('")
    verdict = verdict_of("race", "race.yaml", "--actor", py("create()"), "--mask=x")
    assert verdict["verdict"] == "clean", verdict["text"]
    assert not Path("ran").exists()


def test_bad_usage_runs_nothing(growler):
    Path("race.yaml").write_text("actors: [touch ran]")
    for arguments, cause in [
        (["missing.yaml"], "missing.yaml: No such file"),
        (["race.yaml", "--after=bob"], "as in bob:alice"),
        (["race.yaml", "--trace=race.yaml"], "would overwrite"),
        (["race.yaml", "--junit=no/such/folder"], "cannot write"),
    ]:
        done = growler("race", *arguments)
        assert done.returncode == 2
        assert cause in done.stderr
    assert not Path("ran").exists()
