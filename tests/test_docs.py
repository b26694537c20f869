"""The examples in the docs are the ones that are compiled, and print what the docs say."""

import re
import subprocess

import pytest


def test_embedded_example(pytestconfig, growler_binary):
    readme = (pytestconfig.rootpath / "README.md").read_text()
    source = (pytestconfig.rootpath / "docs/examples/embedded.cc").read_text()
    program = growler_binary.parent / "docs/examples/embedded"
    output = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    assert f"```cpp\n{source}```\n\n```\n{output}```" in readme


def test_job_queue_example(pytestconfig, growler_binary):
    page = (pytestconfig.rootpath / "docs/testing-your-code.md").read_text()
    source = (pytestconfig.rootpath / "docs/examples/job_queue_test.cc").read_text()
    program = growler_binary.parent / "docs/examples/job_queue_test"
    output = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    scenario, report, fixed = re.findall(r"```\w*\n(.*?)```", page, re.S)
    assert scenario in source
    assert fixed in source
    assert report in output


def test_violation_example(pytestconfig, growler):
    page = (pytestconfig.rootpath / "docs/simulator.md").read_text()
    command, shown = re.search(r"```\n\$ growler (.*?)\n(.*?)```", page, re.S).groups()
    assert growler(*command.split()).stdout == shown


@pytest.mark.parametrize("name", ["lake.md", "schemas.md"])
def test_lake_example(pytestconfig, growler, tmp_path, name):
    page = (pytestconfig.rootpath / "docs" / name).read_text()
    (tmp_path / "docs").symlink_to(pytestconfig.rootpath / "docs")
    steps = re.findall(r"^\$ growler (.*)\n([^$`]*)", page, re.M)
    assert len(steps) == 3
    for command, shown in steps:
        assert growler(*command.split(), cwd=tmp_path).stdout == shown
