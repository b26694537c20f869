"""The simulator races ingest, upkeep and schema changes, and catches a mutant of each promise."""

import pytest

WORKLOADS = ["lake-same-feed", "lake-shards", "lake-compact", "lake-expire"]
WORKLOADS += ["lake-schema-changes", "lake-schema-drop", "lake-schema-create", "lake-register"]


@pytest.mark.parametrize("runs", [60, pytest.param(3000, marks=pytest.mark.full)])
@pytest.mark.parametrize("options", [["--faults=crash"], ["--strategy=pct"]])
def test_the_promises_hold(growler, options, runs):
    done = growler("sim", *WORKLOADS, "--runs", runs, *options)
    assert (done.returncode, done.stdout.count("No violation")) == (0, len(WORKLOADS)), done.stdout


@pytest.mark.parametrize(
    ("workload", "mutant", "broken"),
    [
        ("lake-shards", "lake-blind-commit", "what a consumer saw is the start of the changelog"),
        ("lake-same-feed", "lake-late-position", "tail gives each change once, in order"),
        ("lake-compact", "lake-stale-deletes", "an ingest that succeeded left its feed's rows"),
        ("lake-compact", "lake-compact-changelogs", "tail gives each change once, in order"),
        ("lake-expire", "lake-eager-clean-up", "an ingest that succeeded left its feed's rows"),
        (
            "lake-schema-drop",
            "lake-late-export",
            "a committed schema has an id that resolves",
        ),
        (
            "lake-schema-changes",
            "lake-cached-schema-id",
            "each record has the id that was in force",
        ),
        ("lake-register", "lake-blind-register", "a commit through the catalog is kept"),
    ],
)
def test_a_mutant_is_caught(growler, workload, mutant, broken):
    done = growler("sim", workload, "--mutant", mutant, "--faults=none", "--strategy=pct")
    assert (done.returncode, f"Violated check: {broken}" in done.stdout) == (1, True), done.stdout


def test_an_option_of_the_catalog_s_campaigns_is_refused(growler):
    done = growler("sim", "lake-shards", "--json")
    assert (done.returncode, "Lake workloads go only with" in done.stderr) == (2, True)
