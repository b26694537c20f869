"""Programs that call Iceberg's REST catalog at their endpoint."""

import os
import sys
from pathlib import Path

import pytest

SCENARIO = Path(__file__).parents[3] / "shared/data/race/s3/pyiceberg-rest-two-appends.yaml"
SCHEMA = {"type": "struct", "fields": [{"id": 1, "name": "n", "type": "long", "required": False}]}
TABLE = "namespaces/db/tables/t"
CREATE = (
    "rest('POST', 'namespaces', namespace=['db']);"
    f"rest('POST', 'namespaces/db/tables', name='t', schema={SCHEMA}, properties={{'n': '0'}})"
)
READ = f"int(rest('GET', '{TABLE}')[1]['metadata']['properties']['n'])"
INCREMENT = (
    f"rest('POST', '{TABLE}', requirements=[],"
    f" updates=[{{'action': 'set-properties', 'updates': {{'n': str({READ} + 1)}}}}])"
)
ADD_NAMESPACE = "rest('POST', 'namespaces', namespace=['new'])"


@pytest.mark.parametrize("jobs", ["--jobs=1", "--jobs=2"])
def test_the_serial_oracle_finds_a_lost_update_of_a_property(race, verdict_of, jobs):
    found = race("violation", INCREMENT, INCREMENT, jobs, setup=CREATE)
    assert 'Only in that order: REST catalog["table db.t"].properties.n = "2"' in found["text"]
    assert f"POST /v1/{TABLE} set-properties -> 200" in found["text"]
    assert verdict_of("replay", found["trace"])["verdict"] == "violation"


def test_one_of_two_creates_wins_in_any_order(race):
    assert race("clean", *[f"print({ADD_NAMESPACE}[0])"] * 2)["schedules"] == 2


@pytest.mark.parametrize(
    ("fault", "outcomes"),
    [
        ("throttle", {"200 200", "503 404", "200 503"}),
        ("server-error", {"200 200", "500 404", "500 200", "200 500"}),
        ("lost-reply", {"200 200", "0 200"}),
        ("late-request", {"200 200", "0 404", "0 200"}),
    ],
)
def test_each_fault_of_the_transport_reaches_it(race, fault, outcomes):
    actor = f"print({ADD_NAMESPACE}[0], rest('GET', 'namespaces/new')[0])"
    check = "open('seen', 'a').write(results()['alice']['output'])"
    race("clean", actor, f"--faults={fault}", "--jobs=1", check=check)
    assert set(Path("seen").read_text().splitlines()) == outcomes


def test_it_is_raced_together_with_dynamodb(race):
    writer = f"put('ready', 1); {ADD_NAMESPACE}"
    reader = "print(get('ready'), rest('GET', 'namespaces/new')[0])"
    assert "1 404" in race("violation", writer, reader)["text"]


def test_a_route_that_it_lacks_makes_the_search_inconclusive(race):
    [cause] = race("inconclusive", f"rest('POST', '{TABLE}/plan')", setup=CREATE)["causes"]
    assert f"POST /v1/{TABLE}/plan" in cause


def test_it_keeps_to_the_warehouse(race, tmp_path):
    create = (
        f"rest('POST', 'namespaces/db/tables', name='u', schema={SCHEMA}, location='{tmp_path}/u')"
    )
    race("clean", f"assert {create}[0] == 403", setup=CREATE)


@pytest.mark.skipif(not SCENARIO.exists(), reason=f"{SCENARIO} is absent")
@pytest.mark.timeout(1800)
@pytest.mark.full
def test_pyiceberg_appends_twice(verdict_of, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    verdict = verdict_of("race", SCENARIO, "--timeout=200", "--strategy=random", "--runs=2")
    assert verdict["verdict"] == "clean", verdict["text"]
