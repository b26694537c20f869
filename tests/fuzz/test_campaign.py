"""tools/fuzz, on a small project whose target has planted faults."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

FUZZ = Path(__file__).parents[2] / "tools/fuzz"
FAULTS = r"""
void Overflow(unsigned long size) {
  char* volatile bytes = new char[size];
  bytes[size] = 1;
}
int Add(int size) { return size + 2147483647; }
void Leak() { *new volatile int = 1; }
void Hang() { for (volatile bool forever = true; forever;) {} }
void Check() { __builtin_abort(); }
int Twice(int number) {
  return 2 * number;
}
"""
TARGET = r"""
#include <string.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "../core/faults.h"
// libFuzzer's clock counts inputs, so that its limits do not depend on the machine's speed.
static volatile long microseconds;
extern "C" __attribute__((no_sanitize("coverage"))) int clock_gettime(clockid_t, timespec* now) {
  *now = {1 + microseconds / 1000000, microseconds % 1000000 * 1000};
  return 0;
}
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  microseconds += 20;
  if (getenv("GROWLER_FUZZ_MENDED")) return 0;
  if (getenv("GROWLER_FUZZ_BROKEN")) _Exit(3);
  if (size > 1 && data[0] == 'o' && data[1] == 'v') Overflow(size);
  if (size == 5) Twice(size);
  if (!getenv("GROWLER_FUZZ_ALL")) return 0;
  if (memmem(data, size, "add", 3)) Add(size);
  if (memmem(data, size, "leak", 4)) Leak();
  if (memmem(data, size, "hang", 4)) { microseconds += 60000000; Hang(); }
  if (memmem(data, size, "check", 5)) { fclose(fopen("run.trace", "w")); Check(); }
  return 0;
}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if shutil.which("clang++-19") is None:
        pytest.skip("clang++-19 is not on PATH")
    root = tmp_path_factory.mktemp("a project")
    for folder in ("core", "fuzz", "build/fuzz"):
        (root / folder).mkdir(parents=True)
    (root / "core/faults.h").write_text(FAULTS)
    (root / "fuzz/planted_fuzzer.cc").write_text(TARGET)
    flags = "-g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all"
    flags += " -fprofile-instr-generate -fcoverage-mapping"
    files = ["../fuzz/planted_fuzzer.cc", "-o", "fuzz/planted_fuzzer"]
    subprocess.run(["clang++-19", *flags.split(), *files], cwd=root / "build", check=True)
    return root


class Project:
    def __init__(self, root, work):
        self.root = root
        self.work = work
        self.seeds = root / "fuzz/corpus/planted"
        shutil.rmtree(self.seeds, ignore_errors=True)
        self.seeds.mkdir(parents=True)

    def seed(self, *inputs):
        for number, text in enumerate(inputs):
            (self.seeds / str(number)).write_text(text)

    def command(self, arguments):
        places = ["--source", self.root, "--build", self.root / "build", "--work", self.work]
        return [FUZZ, *places, "--seed", "1", "--minimise", "0", *arguments.split()]

    def run(self, arguments, status):
        command = self.command(f"--json {arguments}")
        done = subprocess.run(command, cwd=self.work, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def failures(self, arguments):
        return self.run(arguments, status=1)["targets"][0]["failures"]


@pytest.fixture
def project(built, tmp_path):
    return Project(built, tmp_path)


def test_a_fault_is_found_from_nothing(project):
    [failure] = project.failures("--time 2 --jobs 2")
    assert failure["kind"] == "heap-buffer-overflow"
    assert failure["frames"] == ["Overflow", "LLVMFuzzerTestOneInput"]


def test_a_failure_is_minimised_and_its_command_reproduces_it(project):
    project.seed("overly long, and most of it beside the point")
    [failure] = project.failures("--time 0 --minimise 120")
    assert Path(failure["folder"], "input").read_text() == "ov"
    [command] = failure["commands"]
    again = subprocess.run(
        command, shell=True, cwd=project.work, capture_output=True, text=True, check=False
    )
    assert "heap-buffer-overflow" in again.stderr


def test_failures_are_told_apart_by_cause_and_none_hides_another(project, monkeypatch):
    monkeypatch.setenv("GROWLER_FUZZ_ALL", "1")
    project.seed("ov", "over", "add", "adder", "leak", "hang", "check", "fine")
    failures = project.failures("--time 0 --timeout 2 --junit report.xml")
    assert {(each["kind"], *each["frames"][:1], each["hits"]) for each in failures} == {
        ("heap-buffer-overflow", "Overflow", 2),
        ("signed integer overflow", "Add", 2),
        ("memory leak", "Leak", 1),
        ("timeout", 1),
        ("deadly signal", "Check", 1),
    }
    assert all(each["reproduces"] for each in failures)
    [(again, replay)] = [each["commands"] for each in failures if each["kind"] == "deadly signal"]
    assert "GROWLER_FUZZ_ALL=1 " in again
    assert Path(replay.partition(" replay ")[2]).is_file()
    [case] = ElementTree.parse(project.work / "report.xml").iter("testcase")
    assert (case.get("name"), len(case.findall("failure"))) == ("planted", 5)


def test_a_failure_comes_back_until_it_is_mended_and_then_stays_in_the_corpus(project, monkeypatch):
    project.seed("ov")
    [failure] = project.failures("--time 0")
    (project.seeds / "0").unlink()
    assert project.failures("--time 0") == [failure]
    monkeypatch.setenv("GROWLER_FUZZ_MENDED", "1")
    for _ in range(2):
        [target] = project.run("--time 0", status=0)["targets"]
        assert (target["corpus"], target["failures"]) == (1, [])
    assert not Path(failure["folder"]).exists()


def test_a_program_that_cannot_start_is_a_failure(project, monkeypatch):
    monkeypatch.setenv("GROWLER_FUZZ_BROKEN", "1")
    [failure] = project.failures("--time 1000")
    assert (failure["kind"], failure["commands"]) == ("exit status 3", [])


def test_coverage_counts_the_lines_that_the_corpus_reaches(project):
    project.seed("fines")
    coverage = project.run("--time 0 --coverage", status=0)["coverage"]
    assert coverage["folders"] == {"core": {"covered": 3, "total": 11}}
    assert "faults.h" in Path(coverage["report"]).read_text()


def test_a_signal_ends_the_campaign_with_its_results(project, monkeypatch):
    monkeypatch.setenv("GROWLER_FUZZ_MENDED", "1")
    with subprocess.Popen(project.command("--json --time 1000"), stdout=subprocess.PIPE) as running:
        while not any("INITED" in log.read_text() for log in project.work.glob("*/*/*.log")):
            time.sleep(0.05)
        running.send_signal(signal.SIGTERM)
        result = json.load(running.stdout)
    assert (running.returncode, result["interrupted"]) == (1, True)
    assert result["targets"][0]["executions"] > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nonesuch", "there is no target nonesuch: choose from authorization, avro, "),
        ("--time soon", "'soon' is not a whole number"),
        ("--jobs 0", "from 1 up"),
        ("--with-tests", "needs --coverage"),
        ("key --build nowhere", "nowhere/fuzz/key_fuzzer is not built"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_built(arguments, cause):
    done = subprocess.run([FUZZ, *arguments.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert cause in done.stderr


def test_every_target_is_built_and_documented():
    root = FUZZ.parents[1]
    names = subprocess.run([FUZZ, "--list"], capture_output=True, text=True, check=True).stdout
    assert "wire_request" in names
    for name in names.split():
        assert f"'{name}':" in (root / "fuzz/meson.build").read_text()
        assert f"| `{name}` |" in (root / "docs/internals/testing.md").read_text()
        assert any((root / "fuzz/corpus" / name).iterdir())
