import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ._binary import find_binary
from ._functions import save_function


class RaceError(Exception):
    """The functions could not be tested."""


class Violation(AssertionError):  # noqa: N818 - it is a finding, and no error of Growler's.
    """Its message is the timeline. `trace` is for `growler replay`, and `report` is a page."""

    def __init__(self, text: str, trace: Path, report: Path) -> None:
        super().__init__(f"{text}As a page: {report}")
        self.trace = trace
        self.report = report


@dataclass(frozen=True)
class Verdict:
    """Of a search that found no violation."""

    schedules: int
    finished: bool  # False for the verdict of an Inconclusive.
    text: str


class Inconclusive(Exception):  # noqa: N818 - it is an outcome, and no error of Growler's.
    """The search found no violation, but left something untested. `causes` say what, and why."""

    def __init__(self, verdict: Verdict, causes: list[str]) -> None:
        super().__init__(verdict.text.strip())
        self.verdict = verdict
        self.causes = causes


def _as_list(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _command_for(role: str, function: Callable[..., object], file: Path) -> str:
    if not callable(function):
        raise TypeError(f"the {role} must be a function, not {function!r}")
    try:
        save_function(function, file)
    except Exception as error:
        raise RaceError(
            f"the {role} {function!r} cannot be sent to a process of its own: {error}. "
            "Have it make its own clients, and not use the test's"
        ) from error
    return shlex.join([sys.executable, "-m", "growler._worker", role, str(file)])


def _run(command: list[str]) -> tuple[bytes, bytes]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            return process.communicate()
        finally:
            process.terminate()


def race(
    *actors: Callable[[], object],
    setup: Callable[[], object] | None = None,
    check: Callable[..., object] | None = None,
    faults: str | Iterable[str] = (),
    max_faults: int | None = None,
    strategy: str | None = None,
    runs: int | None = None,
    time: int | None = None,
    seed: int | None = None,
    clock: str | None = None,
    jobs: int | None = None,
    settle: int | None = None,
    timeout: int | None = None,
    max_polls: int | None = None,
    max_wait: int | None = None,
    mask: str | Iterable[str] = (),
    may_fail: bool = False,
    all_orders: bool = False,
) -> Verdict:
    """Runs the actors against each other in every order, and raises Violation if one goes wrong.

    Each function runs in a process of its own, in which boto3 finds its endpoint by itself. An
    actor fails by raising, and an AssertionError is always a violation. The check fails by raising
    or by returning False; without one, each outcome must be that of some serial order. The rest are
    the options of `growler race`. A search that is cut short raises Inconclusive.
    """
    __tracebackhide__ = True
    folder = Path(tempfile.mkdtemp(prefix="growler-race-"))
    trace, report = folder / "race.trace", folder / "race.html"
    try:
        options: list[tuple[str, object]] = [
            ("actor", _command_for("actor", actor, folder / f"actor{number}.pickle"))
            for number, actor in enumerate(actors, 1)
        ]
        options += [
            (role, _command_for(role, function, folder / f"{role}.pickle"))
            for role, function in [("setup", setup), ("check", check)]
            if function is not None
        ]
        options += [("mask", pattern) for pattern in _as_list(mask)]
        options += {
            "faults": ",".join(_as_list(faults)) or None,
            "max-faults": max_faults,
            "strategy": strategy,
            "runs": runs,
            "time": time,
            "seed": seed,
            "clock": clock,
            "jobs": jobs,
            "settle": settle,
            "timeout": timeout,
            "max-polls": max_polls,
            "max-wait": max_wait,
            "trace": trace,
            "report": report,
        }.items()
        flags = [f"--{name}={value}" for name, value in options if value is not None]
        flags += ["--may-fail"] * may_fail + ["--all-orders"] * all_orders
        output, errors = _run([find_binary(), "race", "--long-lived", "--json", *flags])
    finally:
        if not trace.exists():  # A trace needs the functions beside it.
            shutil.rmtree(folder)
    if not output:
        raise RaceError(errors.decode(errors="replace").strip())
    verdict = json.loads(output)
    if verdict["verdict"] == "error":
        raise RaceError(verdict["text"].strip())
    if verdict["verdict"] == "violation":
        raise Violation(verdict["text"], trace, report)
    result = Verdict(verdict["schedules"], verdict["verdict"] == "clean", verdict["text"])
    if not result.finished:
        raise Inconclusive(result, verdict["causes"])
    return result
