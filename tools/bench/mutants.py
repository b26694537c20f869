#!/usr/bin/env python3
"""Prints, as a Markdown table, how many schedules each strategy needs to catch each mutant.

usage: tools/bench/mutants.py [BINARY]
"""

import json
import statistics
import subprocess
import sys
from typing import Any

CAMPAIGNS = 11
# Campaigns start this far apart, so that they share no seed.
MAX_RUNS = 10_000_000


def sim(binary: str, *arguments: object) -> Any:
    command = [binary, "sim", "--json", *map(str, arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def runs_to_catch(binary: str, mutant: str, strategy: str, *arguments: object) -> int:
    report = sim(binary, "--mutant", mutant, "--strategy", strategy, "--max-faults", 2, *arguments)
    if not report["violations"]:
        sys.exit(f"{strategy} did not catch {mutant}")
    return int(report["runs"])


def median_runs(binary: str, mutant: str, strategy: str) -> int:
    return statistics.median_low(
        runs_to_catch(binary, mutant, strategy, "--seed", 1 + i * MAX_RUNS, "--runs", MAX_RUNS)
        for i in range(CAMPAIGNS)
    )


def main(binary: str = "build/growler") -> None:
    print("| Mutant | Mistake | random | pct | exhaustive |\n|---|---|--:|--:|--:|")
    for mutant in sim(binary, "--list")["mutants"]:
        name = mutant["name"]
        counts = [median_runs(binary, name, strategy) for strategy in ("random", "pct")]
        counts.append(runs_to_catch(binary, name, "exhaustive"))
        cells = [f"`{name}`", mutant["summary"], *(f"{count:,}" for count in counts)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
