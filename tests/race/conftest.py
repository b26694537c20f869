import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.race.programs import py


@pytest.fixture(autouse=True)
def own_temporary_directory(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def verdict_of(growler: Callable[..., Any]) -> Callable[..., Any]:
    """verdict_of(ARGUMENT, ...) gives what a command prints with --json."""

    def run(*arguments: object) -> Any:
        done = growler(*arguments, "--json")
        assert done.stdout, done.stderr
        verdict = json.loads(done.stdout)
        assert ["clean", "violation", "error", "inconclusive"][done.returncode] == verdict[
            "verdict"
        ]
        return verdict

    return run


@pytest.fixture
def race(verdict_of: Callable[..., Any]) -> Callable[..., Any]:
    """race(KIND, CODE or OPTION, ...) races those actors on the table "things", to that verdict."""

    def run(kind: str, *parts: str, setup: str = "", check: str | None = None) -> Any:
        long_lived = "--long-lived" in parts
        arguments = [p if p.startswith("--") else "--actor=" + py(p, long_lived) for p in parts]
        arguments += ["--check", py(check, long_lived)] if check else []
        verdict = verdict_of("race", "--setup", py(f"create()\n{setup}"), *arguments)
        assert verdict["verdict"] == kind, verdict["text"]
        return verdict

    return run


@pytest.fixture
def examples(pytestconfig: pytest.Config, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """The current directory is a copy of docs/examples/race, with the clients that those need."""
    root = pytestconfig.rootpath
    shutil.copytree(root / "docs/examples/race", tmp_path, dirs_exist_ok=True)
    (tmp_path / "node_modules").symlink_to(root / "tests/clients/javascript/node_modules")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CLASSPATH", f"{root}/.cache/jars/*")
    monkeypatch.setenv(
        "JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
    )
