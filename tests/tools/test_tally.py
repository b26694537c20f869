"""The closing line and exit status of tools/test and .ci/run can be trusted."""

import shlex
import subprocess

import pytest

PASSED = "<testcase/>"
FAILED = "<testcase><failure/></testcase>"
SKIPPED = "<testcase><skipped/></testcase>"
DISABLED = '<testcase status="notrun"/>'
PREAMBLE = 'set -euo pipefail; source "$0"; begin_tally; '


def runner(*cases, status=0):
    """A step whose runner reports the cases, then exits with the status."""
    report = shlex.quote(f"<testsuites><testsuite>{''.join(cases)}</testsuite></testsuites>")
    script = shlex.quote(f"echo {report} >report.xml; exit {status}")
    return f"suite tests report.xml sh -c {script}; "


def inner_script(steps):
    return f'step inner bash -c {shlex.quote(PREAMBLE + steps)} "$0"; '


def at_once(first, last):
    """Two steps overlap: `first` runs and ends after the other has begun, and then `last` runs."""
    return (
        f"mkfifo begun ended; late() {{ echo >begun; read -r <ended; {last}; }}; "
        f"step late late & read -r <begun; step early {first}; echo >ended; wait; "
    )


SCRIPTS = {
    "all pass": (runner(PASSED, PASSED) + "test_case one true", "3 passed, 0 failed"),
    "skips": (runner(PASSED, SKIPPED, DISABLED), "2 skipped\n1 passed, 0 failed"),
    "failures": (runner(FAILED, FAILED, status=1) + runner(PASSED), "1 passed, 2 failed"),
    "runner hides a failure": (runner(FAILED), "0 passed, 1 failed"),
    "crash after the report": (runner(PASSED, status=139), "1 passed, 1 failed"),
    "stale report": (runner(PASSED) + "suite tests report.xml true", "1 passed, 1 failed"),
    "no test ran": (runner(), "0 passed, 1 failed"),
    "failed step": ("step one false; test_case two true", "1 passed, 1 failed"),
    "failed build": ("test_case one true; false; test_case two true", "1 passed, 1 failed"),
    "nested": (
        inner_script(runner(PASSED, FAILED, status=1)) + runner(PASSED),
        "2 passed, 1 failed",
    ),
    "two fail at once": (at_once("false", "false"), "0 passed, 2 failed"),
    "one of two fails": (at_once("false", "test_case one true"), "1 passed, 1 failed"),
}


@pytest.mark.parametrize(("steps", "closing_line"), SCRIPTS.values(), ids=SCRIPTS.keys())
def test_the_closing_line_counts_every_case_once(pytestconfig, tmp_path, steps, closing_line):
    command = ["bash", "-c", PREAMBLE + steps, pytestconfig.rootpath / "tools/scripts/tally.sh"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.endswith(f"\n{closing_line}\n")
    assert done.stdout.count(" passed, ") == 1
    assert done.returncode == (0 if " 0 failed" in closing_line else 1)
