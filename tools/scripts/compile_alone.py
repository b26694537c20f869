#!/usr/bin/env python3
"""Checks that each C++ file compiles by itself, which a unity build cannot show.

usage: tools/scripts/compile_alone.py BUILD FILE...

BUILD has clang's compile commands and the generated headers. Most of a file's time goes on a few
common headers, so those of them that it includes anyway are precompiled. That hides nothing.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

COMMON = [
    "growler/result.h",
    "growler/env.h",
    "growler/files.h",
    "core/base/check.h",
    "growler/dynamo.h",
    "core/engine/planning/plan_context.h",
    "core/codec/json.h",
    "core/lake/table/version.h",
    "sim/runtime/log.h",
    "sim/search/subject.h",
    "fmt/format.h",
]
MIN_USERS = 5  # Of a precompiled header, for it to pay.
INCLUDE = re.compile(r'^#include [<"]([^>"]+)', re.MULTILINE)


@cache
def included_by(name: str) -> frozenset[str]:
    """At any depth, but without looking into other projects' headers."""
    path = Path("include", name) if name.startswith("growler/") else Path(name)
    direct = INCLUDE.findall(path.read_text()) if path.is_file() else []
    return frozenset(direct).union(*map(included_by, direct))


def compiler_of(build: Path) -> list[str]:
    """With every include path and definition of the build."""
    commands = [
        shlex.split(e["command"]) for e in json.loads((build / "compile_commands.json").read_text())
    ]
    flags: dict[str, None] = {}
    for word in (word for command in commands for word in command):
        if path := re.fullmatch(r"(-I|-isystem)(.+)", word):
            flags[f"{path[1]}{(build / path[2]).resolve()}"] = None
        elif word.startswith(("-DGROWLER_", "-std=")):
            flags[word] = None
    return ["clang++-19", "-w", *flags]


def main(build: Path, files: list[str]) -> int:
    compiler = compiler_of(build)
    headers = {file: tuple(h for h in COMMON if h in included_by(file)) for file in files}
    popular = [names for names, users in Counter(headers.values()).items() if users >= MIN_USERS]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def precompile(names: tuple[str, ...]) -> list[str]:
            if not names:
                return []
            source = Path(folder, f"{popular.index(names)}.h")
            source.write_text("".join(f'#include "{name}"\n' for name in names))
            output = source.with_suffix(".pch")
            options = ["-xc++-header", "-fpch-instantiate-templates", "-o", str(output)]
            subprocess.run([*compiler, *options, source], check=True)
            return ["-include-pch", str(output)]

        precompiled = dict(zip(popular, pool.map(precompile, popular), strict=True))

        def compiles(file: str) -> bool:
            usable = [names for names in popular if set(names) <= set(headers[file])]
            common = precompiled.get(max(usable, key=len, default=()), [])
            command = [*compiler, "-fsyntax-only", *common, "-xc++", file]
            return subprocess.run(command, check=False).returncode == 0

        return 0 if all(list(pool.map(compiles, files))) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
