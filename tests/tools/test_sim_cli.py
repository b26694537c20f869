"""`growler sim`, as a user runs it."""

import json
import os
import pty
import re
import shlex
import signal
import subprocess

import pytest

WORKLOADS = ["commit-commit", "commit-rename", "commit-drop", "rename-rename", "mix"]
MUTANTS = ["no-version-check", "timestamp-version", "split-rename"]


def test_list_names_the_workloads_and_mutants(growler):
    listed = json.loads(growler("sim", "--list", "--json").stdout)
    assert [workload["name"] for workload in listed["workloads"]] == WORKLOADS
    assert [mutant["name"] for mutant in listed["mutants"]] == MUTANTS
    assert re.findall(r"^  (\S+)", growler("sim", "--list").stdout, re.M) == WORKLOADS + MUTANTS


def test_without_arguments_every_workload_runs_and_is_summed_up(growler):
    done = growler("sim")
    assert done.returncode == 0, done.stdout
    assert re.findall(r"^(\S+): 2000 runs", done.stdout, re.M) == WORKLOADS
    assert re.search(r"commit +\d+ succeeded, \d+ CommitFailedException", done.stdout)
    assert done.stdout.endswith("No violation in 10000 runs from seed 1.\n")
    assert re.fullmatch(r"10000 of 10000 runs in .* a second\n", done.stderr)


def test_json_counts_the_outcomes(growler):
    report = json.loads(growler("sim", "commit-commit", "--runs", 150, "--json").stdout)
    (workload,) = report["workloads"]
    assert (report["runs"], report["violation"], workload["runs"]) == (150, None, 150)
    commits = workload["outcomes"]["commit"]
    assert set(commits) == {"succeeded", "CommitFailedException"}
    assert commits["succeeded"] >= 150


@pytest.mark.parametrize("runs", [1, 3, 7])
def test_runs_are_shared_among_the_workloads(growler, runs):
    report = json.loads(growler("sim", "--runs", runs, "--json").stdout)
    shares = [workload["runs"] for workload in report["workloads"]]
    assert sum(shares) == runs
    assert min(shares) >= max(1, max(shares) - 1)


@pytest.mark.parametrize("mutant", MUTANTS)
def test_mutant_is_caught_and_the_printed_command_replays_it(growler, mutant):
    caught = growler("sim", "--mutant", mutant)
    assert caught.returncode == 1
    assert "but should have" in caught.stdout
    assert len(caught.stdout.splitlines()) < 60
    assert not re.search(r"[0-9a-f]{8}-|://", caught.stdout), "UUIDs and files are numbered"

    program, *arguments = shlex.split(re.search(r"^Replay: (.*)$", caught.stdout, re.M)[1])
    replayed = growler(*arguments)
    assert (program, replayed.returncode, replayed.stdout) == ("growler", 1, caught.stdout)
    assert replayed.stderr.startswith("1 of 1 runs")

    violation = json.loads(growler(*arguments, "--json").stdout)["violation"]
    assert violation["check"] == "linearizability"
    assert violation["replay"] == shlex.join([program, *arguments])


def test_seed_fixes_the_output_on_either_store(growler, tmp_path):
    def output(*arguments):
        environment = {**os.environ, "TMPDIR": str(tmp_path)}
        done = growler("sim", "--steps", "--runs", 200, *arguments, env=environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    first = output("--seed", 7)
    assert first.count("A clean run") == len(WORKLOADS)
    assert output("--seed", 7) == first
    assert output("--seed", 7, "--store", "rocksdb") == first
    assert list(tmp_path.iterdir()) == []

    def steps(text):
        return re.findall(r"^ +\d+  .*", text, re.M)

    assert steps(output("--seed", 8)) != steps(first)


def test_terminal_shows_progress_and_an_interrupt_leaves_no_directory(growler_binary, tmp_path):
    screen, terminal = pty.openpty()
    command = [growler_binary, "sim", "--store", "rocksdb", "--runs", "1000000000"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as sim:
        os.close(terminal)
        try:
            assert b"of 1000000000 runs" in os.read(screen, 1024)
            assert len(list(tmp_path.iterdir())) == 1
        finally:
            sim.send_signal(signal.SIGINT)
        assert b"No violation in" in sim.communicate()[0]
    os.close(screen)
    assert sim.returncode == -signal.SIGINT
    assert list(tmp_path.iterdir()) == []


def test_missing_temporary_folder_is_reported(growler, tmp_path):
    environment = {**os.environ, "TMPDIR": str(tmp_path / "missing")}
    done = growler("sim", "--store", "rocksdb", env=environment)
    assert (done.returncode, done.stdout) == (1, "")
    assert "temporary directory" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no-such-workload"], "commit-commit"),
        (["--mutant", "nothing"], "split-rename"),
        (["--store", "tape"], "rocksdb"),
        (["--runs", "0"], "whole number"),
        (["--seed", "-1"], "whole number"),
        (["--seed", "99999999999999999999999"], "whole number"),
    ],
)
def test_bad_argument_is_refused_with_what_would_do(growler, arguments, cause):
    done = growler("sim", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
