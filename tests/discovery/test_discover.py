"""The walk, the pointer's rules, the configuration file and --register."""

import json
import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.hudi import HudiTable
from tests.support.rest import RestClient
from tests.support.survey import UUID, configuration, iceberg_table


def names_in(found):
    return [Path(each["location"]).name for each in found]


@pytest.mark.parametrize(
    ("names", "hint", "chosen", "rule", "warning"),
    [
        (["v9", "v10"], None, "v10", "highest-version", ""),
        ([f"00009-{UUID}", f"00010-{UUID}"], None, "00010-", "highest-version", ""),
        (["v2", "v3.gz"], None, "v3.gz", "highest-version", ""),
        (["v2", "v3.metadata.json.gz"], b"3", "v3", "version-hint", ""),
        (["v2", "12345678-0000-4000-8000-000000000001"], None, "v2", "highest-version", ""),
        (["00003-a", "00003-b"], None, "00003-b", "highest-version", "tie"),
        (["v1", "v2"], b"\xef\xbb\xbf 2\r\n", "v2", "version-hint", ""),
        (["v1", "v2", "v3"], b"1", "v3", "version-hint", "steps on to 3"),
        (["v1", "v3"], b"1", "v1", "version-hint", "stale hint"),
        (["00001-a", "00002-b"], b"00001-a", "00001-a", "version-hint", "stale hint"),
        (["v1", "v2"], b"7", "v2", "highest-version", "stale hint"),
        (["v1", "v2"], b"", "v2", "highest-version", "stale hint"),
    ],
)
def test_the_pointer(survey, tmp_path, names, hint, chosen, rule, warning):
    [found] = survey.ok("discover", iceberg_table(tmp_path / "t", *names, hint=hint))
    assert (Path(found["metadata_location"]).name.startswith(chosen), found["rule"]) == (True, rule)
    assert [warning in each for each in found["warnings"]] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("hinted", "chosen", "rule", "warnings"),
    [("v2", "v2", "hint", 0), ("v1", "v1", "hint", 1), ("v7", "v2", "version-hint", 1)],
)
def test_a_table_s_hint_comes_first(survey, tmp_path, hinted, chosen, rule, warnings):
    table = iceberg_table(tmp_path / "t", "v1", "v2", hint=b"2")
    hints = {"t-1": {"metadataLocationHint": f"{table}/metadata/{hinted}.metadata.json"}}
    database = {"basePaths": [tmp_path.as_uri(), "t/#t-1"], "tableFormat": "TABLE_FORMAT_ICEBERG"}
    file = configuration(tmp_path / "lake.yaml", database | {"tableHints": hints})
    [found] = survey.ok("discover", "--config", file)
    assert (found["table_id"], found["rule"], len(found["warnings"])) == ("t-1", rule, warnings)
    assert found["metadata_location"].endswith(f"/{chosen}.metadata.json")


def test_a_bare_path_tries_both_formats_and_a_configuration_one(survey, tmp_path):
    HudiTable(iceberg_table(tmp_path / "both", "v1"))
    HudiTable(iceberg_table(tmp_path / "ice", "v1") / "inside")
    found = survey.ok("discover", tmp_path)
    assert [each["formats"] for each in found] == [["hudi", "iceberg"], ["iceberg"]]
    assert len(survey.ok("report", tmp_path / "both")) == 2
    file = configuration(tmp_path / "lake.yaml", {"basePaths": ["."]})
    assert [each["formats"] for each in survey.ok("discover", "--config", file)] == [["hudi"]]
    file = configuration(tmp_path / "lake.yaml", {"basePaths": [".#x"], "tableFormat": "iceberg"})
    assert "has 2 tables, so #x names none" in survey.run("discover", "--config", file).stderr


def test_hudi_s_own_table_is_none_even_if_it_is_named_or_linked(survey, tmp_path):
    inner = HudiTable(HudiTable(tmp_path / "a/t").path / ".hoodie/metadata").path
    (tmp_path / "a/link").symlink_to(inner)
    assert names_in(survey.ok("discover", tmp_path, inner, inner.parent)) == ["t"]


def test_exclusions_match_a_whole_url_or_path(survey, tmp_path):
    for name in ("a/tmp/t1", "a/tmpl/t2", "b/t3", "b/keep"):
        iceberg_table(tmp_path / name, "v1")
    database = {"basePaths": ["."], "tableFormat": "ICEBERG"}
    file = configuration(tmp_path / "c.yaml", database, pathExclusionPatterns=[".*/a/tmp/", "b"])
    found = survey.ok("discover", "--config", file, "--exclude", f"{tmp_path}/b/(?!keep).+")
    assert names_in(found) == ["t2", "keep"]
    done = survey.run("discover", tmp_path, "--exclude", "*.tmp")
    assert (done.returncode, "is not a regular expression" in done.stderr) == (2, True)


def test_loops_and_unreadable_folders_are_reported_and_survived(survey):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "lake"
        iceberg_table(root / "z/t", "v1")
        iceberg_table(root / "locked/t", "v1")
        (root / "outside").symlink_to(iceberg_table(Path(scratch) / "outside", "v1"))
        for name, target in [("z/up", ".."), ("alias", "z"), ("self", "self"), ("gone", "none")]:
            (root / name).symlink_to(target)
        (root / "locked").chmod(0)
        Path(scratch).chmod(0o755)
        other = {"user": 65534, "executable": shutil.copy(survey.binary, scratch)}
        done = survey.run("discover", root, root / "missing", **other if os.getuid() == 0 else {})
    assert names_in(map(json.loads, done.stdout.splitlines())) == ["outside", "t"]
    for told in ["z/up loops back", "alias leads to", "locked: Permission", "self: Too", "missing"]:
        assert told in done.stderr
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has no keys"),
        ("version: V2", 'line 1: "V2" is not V1'),
        ("version: V1", "has no metadataExtractorConfig.parserConfig"),
        ("metadataExtractorConfig:\n  jobRunMode: OFTEN", "line 2"),
        ("metadataExtractorConfig: {parserConfig: {databases: {tableFormat: DELTA}}}", "DELTA"),
        ("metadataExtractorConfig: {parserConfig: {databases: {name: a}}}", "needs `basePaths:`"),
        ("metadataExtractorConfig: {parserConfig: {databases: {basePaths: 'ftp://a'}}}", "gs://"),
        ("fileSystemConfiguration: {s3Config: {arnToImpersonate: a}}", "cannot assume a role"),
    ],
)
def test_a_bad_configuration_is_named(survey, tmp_path, text, cause):
    (tmp_path / "lake.yaml").write_text(text)
    done = survey.run("discover", "--config", tmp_path / "lake.yaml")
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_configuration_may_be_saved_in_any_way_and_have_an_overlay(survey, tmp_path):
    HudiTable(tmp_path / "new/t")
    configuration(tmp_path / "over.yaml", {"Name": "db", "BASEPATHS": ["new"], "tableFromat": "x"})
    text = "version: v1\n\nmetadataExtractorConfigPath: over.yaml\nmetadataExtractorConfig:\n"
    text += "  nettyMaxConcurrency: 5\n  parserConfig: [{databases: [{basePaths: [old]}]}]\n"
    (tmp_path / "lake.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    done = survey.run("discover", "--config", tmp_path / "lake.yaml")
    assert json.loads(done.stdout)["database"] == "db"
    assert done.stderr.endswith('over.yaml, line 1: the key "tableFromat" means nothing here\n')


@pytest.fixture
def register(survey, tmp_path):
    def run():
        done = survey.run("discover", tmp_path / "lake", "--register", "--data", tmp_path / "data")
        outcomes = [json.loads(line)["registered"] for line in done.stdout.splitlines()]
        assert done.returncode == ("refused" in outcomes)
        return outcomes, done.stderr

    return run


def test_register_only_moves_forward(register, growler, tmp_path):
    table = iceberg_table(tmp_path / "lake/a.b.db/my.t", "v1", "v2")
    assert [register()[0], register()[0]] == [["added"], ["unchanged"]]
    iceberg_table(table, "v4")
    assert register()[0] == ["advanced"]
    iceberg_table(table, hint=b"2")
    assert register()[0] == ["catalog-is-ahead"]
    shown = growler("catalog", "--data", tmp_path / "data", "show-table", "a.b.my_t").stdout
    assert "/v4.metadata.json" in shown


def test_register_does_not_guess_between_tied_versions(register, tmp_path):
    table = iceberg_table(tmp_path / "lake/db/t", "00001-a", "00001-b")
    assert "is tied" in register()[1]
    iceberg_table(table, "00002-a")
    assert register()[0] == ["added"]
    iceberg_table(table, "00003-a", "00003-b")
    assert register()[0] == ["refused"]


def test_register_leaves_another_table_alone(register, tmp_path):
    first = iceberg_table(tmp_path / "lake/1/db/t", "v1")
    iceberg_table(tmp_path / "lake/2/db/t", "v5")
    outcomes, told = register()
    assert (outcomes, "taken by the table at" in told) == (["added", "refused"], True)
    iceberg_table(first, "v2", **{"table-uuid": UUID.replace("0a", "0b")})
    assert "another UUID" in register()[1]


def test_register_knows_its_table_when_the_file_is_gone(register, tmp_path):
    table = iceberg_table(tmp_path / "lake/db/t", "v2")
    register()
    shutil.rmtree(table)
    iceberg_table(table, "v3")
    assert register()[0] == ["advanced"]
    shutil.rmtree(table)
    iceberg_table(table, "v4", **{"table-uuid": UUID.replace("0a", "0b")})
    assert register()[0] == ["refused"]


@pytest.mark.parametrize("hint", ["missing.metadata.json", "other/metadata/v1.metadata.json"])
def test_register_does_not_go_past_a_hint_that_fails(survey, tmp_path, hint):
    iceberg_table(tmp_path / "t", "v1")
    iceberg_table(tmp_path / "other", "v1", **{"table-uuid": UUID.replace("0a", "0b")})
    hints = {"t": {"metadataLocationHint": hint}}
    database = {"basePaths": "t#t", "tableFormat": "ICEBERG", "tableHints": hints}
    file = configuration(tmp_path / "lake.yaml", database)
    done = survey.run("discover", "--config", file, "--register", "--data", tmp_path / "data")
    assert (done.returncode, "is a guess" in done.stderr) == (1, True)


def test_an_isolating_server_shows_what_was_registered_to_the_same_caller(
    survey, start_server, tmp_path
):
    server = start_server("--isolate", "--warehouse", tmp_path)
    options = [iceberg_table(tmp_path / "t", "v1"), "--endpoint", server.url]
    assert survey.run("discover", *options).returncode == 2
    survey.ok("discover", *options, "--register", "--namespace=a")
    survey.ok("discover", *options, "--register", "--namespace=b", "--access-key=bob")
    with closing(RestClient(server.port)) as rest:
        for headers, name in [({}, "a"), ({"X-Growler-Access-Key": "bob"}, "b")]:
            assert rest.request("GET", "namespaces", None, headers).json()["namespaces"] == [[name]]


def test_register_takes_no_orphan_of_the_catalog_s_own_commits(register, growler, tmp_path):
    table = iceberg_table(tmp_path / "lake/db/t", "00000-a")
    register()
    growler("catalog", "--data", tmp_path / "data", "commit", "db.t", "--set", "a=b")
    assert register()[0] == ["unchanged"]
    iceberg_table(table, "00002-orphan")
    assert "may be left by one that failed" in register()[1]
