"""The embedded API beside bare RocksDB, from engine_benchmark."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict

from tools.bench.dynamo.bench import Bench
from tools.bench.dynamo.figures import middle, print_table, ratios, spread
from tools.bench.dynamo.servers import BenchError

BARE = {"GetItem": "Bare/get", "PutItem": "Bare/put", "Query": None}


def measure(bench: Bench) -> None:
    microseconds = defaultdict(list)
    command = [str(bench.tool("engine_benchmark")), "--benchmark_format=json"]
    command += [
        "--benchmark_enable_random_interleaving",
        f"--benchmark_min_time={bench.seconds / 4}",
    ]
    for _ in range(bench.rounds):
        with tempfile.TemporaryDirectory() as scratch:  # An interrupted run leaves its files.
            variables = os.environ | {"TMPDIR": scratch}
            done = subprocess.run(command, stdout=subprocess.PIPE, env=variables, check=False)
        if done.returncode != 0:
            raise BenchError(f"engine_benchmark exited with {done.returncode}")
        for result in json.loads(done.stdout)["benchmarks"]:
            name = result["name"].partition("/iterations")[0]
            microseconds[name].append(result["real_time"] / 1000)

    rows = []
    for operation, bare in BARE.items():
        ours = microseconds[f"{operation}/rocksdb"]
        row = [operation, middle(microseconds[f"{operation}/memory"]), middle(ours), "", ""]
        if bare:
            row[3:] = middle(microseconds[bare]), spread(ratios(ours, microseconds[bare]), "x")
        rows.append(row)
    print_table(["Embedded, µs", "In memory", "On RocksDB", "Bare RocksDB", "Over bare"], rows)
