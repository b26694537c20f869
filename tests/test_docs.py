"""The docs' examples are compiled and print what the docs say, and their links resolve."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = ["core", "docs/examples", "fuzz", "include", "sim", "store", "tests", "tools"]
SOURCE_SUFFIXES = {"", ".build", ".cc", ".h", ".proto", ".py", ".sh"}
NOT_SOURCE = {"corpus", "node_modules", "__pycache__"}
PAGE_NAME = re.compile(r"\bdocs/(?:[a-z-]+/)*[a-z-]+\.md\b")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def links_in(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors_in(page):
    """As GitHub derives them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_in(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    table = prose_of(ROOT / "README.md").partition("## Documentation")[2]
    assert [page for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in table] == []


def test_every_page_that_a_source_file_names_exists():
    sources = [
        file.relative_to(ROOT)
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.suffix in SOURCE_SUFFIXES and file.is_file()
    ]
    named = {
        (source, name)
        for source in sources
        if NOT_SOURCE.isdisjoint(source.parts)
        for name in PAGE_NAME.findall((ROOT / source).read_text(errors="replace"))
    }
    assert named
    assert sorted(f"{source}: {name}" for source, name in named if not (ROOT / name).exists()) == []


def test_embedded_example(pytestconfig, growler_binary):
    readme = (pytestconfig.rootpath / "README.md").read_text()
    source = (pytestconfig.rootpath / "docs/examples/embedded.cc").read_text()
    program = growler_binary.parent / "docs/examples/embedded"
    output = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    assert f"```cpp\n{source}```\n\n```\n{output}```" in readme


def test_job_queue_example(pytestconfig, growler_binary):
    page = (pytestconfig.rootpath / "docs/testing-cpp.md").read_text()
    source = (pytestconfig.rootpath / "docs/examples/job_queue_test.cc").read_text()
    program = growler_binary.parent / "docs/examples/job_queue_test"
    output = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    scenario, report, fixed = re.findall(r"```\w*\n(.*?)```", page, re.S)
    assert scenario in source
    assert fixed in source
    assert report in output


def test_violation_example(pytestconfig, growler):
    page = (pytestconfig.rootpath / "docs/reference/sim.md").read_text()
    command, shown = re.search(r"```\n\$ growler (.*?)\n(.*?)```", page, re.S).groups()
    assert growler(*command.split()).stdout == shown


def test_lake_examples(pytestconfig, growler, tmp_path):
    page = (pytestconfig.rootpath / "docs/lake.md").read_text()
    (tmp_path / "docs").symlink_to(pytestconfig.rootpath / "docs")
    steps = re.findall(r"^\$ growler (.*)\n([^$`]*)", page, re.M)
    assert len(steps) == 6
    for command, shown in steps:
        assert growler(*command.split(), cwd=tmp_path).stdout == shown
