#!/usr/bin/env python3
"""Prints, as a Markdown table, how fast `growler race` goes, each time as a ratio of two runs.

usage: .cache/venv/bin/python tools/bench/race.py [--binary FILE] [--baseline FILE] [SCENARIO...]

The baseline is another build, or else the same one with --clock real. Each scenario file that is
named is timed against it too. The row for Go needs Go on PATH.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLES = CHECKOUT / "docs/examples/race"
PYTHON = shlex.join([sys.executable, "-B"])
SMALL = shlex.join([sys.executable, "-S", str(CHECKOUT / "tests/race/actor.py")])


def race(command: list[str], *arguments: str) -> Any:
    done = subprocess.run(
        [*command, "--json", *arguments], cwd=EXAMPLES, capture_output=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{shlex.join(arguments)} was not clean:\n{(done.stdout or done.stderr).decode()}")
    return json.loads(done.stdout)


def rate(command: list[str], runs: int, *arguments: str) -> float:
    verdict = race(command, "--strategy=random", f"--runs={runs}", *arguments)
    return float(verdict["schedules"] / verdict["search_seconds"])


def row(work: str, against: str, ours: float, theirs: float) -> None:
    """Both are in schedules a second."""
    print(f"| {work} | {ours:.1f} | {against} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)


def boto3_actors(command: list[str], baseline: list[str]) -> None:
    check = f"{PYTHON} -c 'import counter; assert counter.read() == 2'"
    work = [f"--setup={PYTHON} counter.py setup", f"--check={check}"]
    work += [f"--actor={PYTHON} counter.py compare_and_set"] * 2
    ours, theirs = rate(command, 200, *work), rate(baseline, 16, *work)
    row("Two boto3 actors and a check", "the baseline", ours, theirs)


def go_actors(command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        build = ["go", "-C", f"{CHECKOUT}/tests/clients/go", "build", "-o", folder, "./actor"]
        subprocess.run(build, check=True, env=os.environ | {"CGO_ENABLED": "0"})
        work = [f"--setup={SMALL} 'create()'", *[f"--actor={folder}/actor swallow"] * 2]
        faulty, plain = rate(command, 400, *work, "--faults=all"), rate(command, 400, *work)
    row("Two Go actors with all faults", "no faults", faulty, plain)


def lease(command: list[str]) -> None:
    def rate_with(abandoned: bool) -> float:
        take = "kept = lease.lock(); kept.__enter__(); os._exit(0)" if abandoned else ""
        setup = f"{PYTHON} -c 'import lease, os; lease.setup(); {take}'"
        work = [f"--setup={setup}", *[f"--actor={PYTHON} lease.py fenced"] * 2, "--after=bob:alice"]
        return rate(command, 100, *work, f"--check={PYTHON} lease.py check")

    row("A lease of 30 s that runs out", "one that is free", rate_with(True), rate_with(False))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--binary", type=Path, default=CHECKOUT / "build/growler")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("scenarios", type=Path, nargs="*")
    options = parser.parse_args()
    command = [str(options.binary.resolve()), "race"]
    baseline = [*command, "--clock=real"]
    if options.baseline:
        baseline = [str(options.baseline.resolve()), "race"]
    print("| Work | Schedules a second | Against | Schedules a second | Ratio |")
    print("|---|--:|---|--:|--:|")
    boto3_actors(command, baseline)
    if shutil.which("go"):
        go_actors(command)
    lease(command)
    for scenario in options.scenarios:
        ours, theirs = (race(each, str(scenario.resolve())) for each in (command, baseline))
        print(
            f"\n{scenario.name} took {ours['seconds']:.1f} s for {ours['schedules']} schedules."
            f" The baseline took {theirs['seconds']:.1f} s for {theirs['schedules']}."
        )


if __name__ == "__main__":
    main()
