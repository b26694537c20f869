#!/usr/bin/env python3
"""Prints, as a Markdown table, how fast `growler race` goes with each kind of actor.

usage: .cache/venv/bin/python tools/bench/race.py [BINARY]
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples/race"
ROUNDS = """
import sys, counter
print("growler: ready")
for _ in sys.stdin:
    counter.compare_and_set()
    sys.stdout.write("growler: done 0\\n")
"""


def main(binary: str = "build/growler") -> None:
    counter = [sys.executable, "-B", "counter.py"]
    kinds = {
        "Started for each schedule": ([*counter, "compare_and_set"], ["--runs=20"]),
        "Long-lived": ([sys.executable, "-B", "-c", ROUNDS], ["--runs=1000", "--long-lived"]),
    }
    print("| Actors | Schedules a second | Growler's share of the time |\n|---|--:|--:|")
    for kind, (actor, options) in kinds.items():
        command = [str(Path(binary).resolve()), "race", "--json", "--jobs=1", "--strategy=random"]
        command += ["--setup", shlex.join([*counter, "setup"]), *["--actor", shlex.join(actor)] * 2]
        verdict = json.loads(subprocess.check_output(command + options, cwd=EXAMPLES))
        seconds = verdict["search_seconds"]
        rate = verdict["schedules"] / seconds
        print(f"| {kind} | {rate:.1f} | {verdict['own_seconds'] / seconds:.1%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
