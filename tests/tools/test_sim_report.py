"""The page that --report writes, as Chromium renders it."""

import itertools
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page

RUNS = {
    "race": "drop-namespace --mutant no-epoch",
    "lost-reply": "commit-commit --mutant self-conflict",
    "late-request": "commit-commit --mutant error-means-failed --faults late-request",
    "endless": "commit-commit --mutant lock-without-lease",
}
every_run = pytest.mark.parametrize("name", RUNS)

# The words that leave their cell, or that are broken over two lines.
MISPLACED_WORDS = r"""() => {
  const misplaced = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    const cell = text.parentElement.closest('th, td, body').getBoundingClientRect();
    for (const word of text.data.matchAll(/\w+/g)) {
      const range = new Range();
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      const [box, ...rest] = range.getClientRects();
      if (rest.length || box.left < cell.left || box.right > cell.right) misplaced.push(word[0]);
    }
  }
  return misplaced;
}"""

# The lowest ratio, as WCAG defines it, between any text and what is behind it.
LOWEST_CONTRAST = r"""() => {
  const luminance = color => color.match(/\d+/g)
    .map(byte => byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, value, i) => sum + value * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = element => {
    const color = getComputedStyle(element).backgroundColor;
    return color.startsWith('rgba') ? behind(element.parentElement) : color;
  };
  return Math.min(...[...document.querySelectorAll('body *')].map(element => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@dataclass(frozen=True)
class Counterexample:
    report: Path
    trace: Path
    told: dict[str, Any]  # What replay --json prints.


@pytest.fixture(scope="module")
def found(growler, tmp_path_factory):
    examples = {}
    for name, arguments in RUNS.items():
        folder = tmp_path_factory.mktemp(name)
        report, trace = folder / "run.html", folder / "run.trace"
        done = growler("sim", *arguments.split(), "--jobs", 1, "--report", report, "--trace", trace)
        assert done.returncode == 1, done.stderr
        told = json.loads(growler("replay", trace, "--json").stdout)
        examples[name] = Counterexample(report, trace, told)
    return examples


@pytest.fixture
def show(browser):
    """show(FILE) opens a page, which must ask for nothing else and log nothing."""
    with browser.new_context(viewport={"width": 1280, "height": 720}, offline=True) as context:

        def open_page(report: Path) -> Page:
            page = context.new_page()
            requests, complaints = [], []
            page.on("request", lambda request: requests.append(request.url))
            page.on("console", lambda message: complaints.append(message.text))
            page.on("pageerror", complaints.append)
            page.goto(report.as_uri())
            assert (requests, complaints) == ([report.as_uri()], [])
            return page

        yield open_page


def span_of(element):
    box = element.bounding_box()
    return box["x"], box["x"] + box["width"]


def style_of(element, name):
    return element.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def steps_of(page, example):
    return zip(page.locator("tr[id]").all(), example.told["steps"], strict=True)


@every_run
def test_each_step_is_in_its_actors_lane(show, found, name):
    page = show(found[name].report)
    lanes = {lane.inner_text(): span_of(lane) for lane in page.locator(".lane").all()}
    assert set(lanes) == {step["actor"] for step in found[name].told["steps"]}
    for (_, right), (left, _) in itertools.pairwise(lanes.values()):
        assert right == pytest.approx(left, abs=1)
    tops = []
    for row, step in steps_of(page, found[name]):
        card = row.locator("td:not(.rows):not(:empty)")
        assert span_of(card) == pytest.approx(lanes[step["actor"]], abs=1)
        tops.append(card.bounding_box()["y"])
    assert tops == sorted(set(tops))


@every_run
def test_each_step_shows_its_requests_replies_and_faults(show, found, name):
    for row, step in steps_of(show(found[name].report), found[name]):
        call = [(part["request"], part["reply"]) for part in step["call"]]
        if len(call) > 1:
            (request, reply), *parts = call
            call = [(request, ""), *parts, ("", reply)]
        words = [step.get("begins", "")]
        words += [f"{request} → {reply}" if reply else request for request, reply in call]
        words += step["faults"]
        words += ["⇒", step["result"]] if "result" in step else []
        shown = row.locator("td:not(.rows):not(:empty)").inner_text()
        assert shown.split() == " ".join(words).split()


@every_run
def test_rows_follow_the_steps(show, found, name):
    page = show(found[name].report)
    rows = dict(found[name].told["before"])

    def lines(rows):
        return sorted(f"{key} {contents or 'deleted'}" for key, contents in rows.items())

    assert page.locator(".rows").first.inner_text().splitlines() == lines(rows)
    for row, step in steps_of(page, found[name]):
        rows |= step["changes"]
        expected = lines(rows) if step["changes"] else ["unchanged"]
        assert row.locator(".rows").inner_text().splitlines() == expected
        assert row.locator(".changed").all_inner_texts() == lines(step["changes"])
        rows = {key: contents for key, contents in rows.items() if contents}


@every_run
def test_violation_is_explained_and_one_step_is_marked(show, found, name):
    page, told = show(found[name].report), found[name].told
    assert page.title() == page.locator("h1").inner_text()
    assert page.title().replace(" that ", " ", 1) == f"Violation: expected {told['check']}"
    assert page.locator("h1 ~ p:has(~ table)").all_inner_texts() == told["explanation"]
    assert told["command"] in page.locator("footer").inner_text()
    tinted = [
        row.locator("th").inner_text().split()
        for row in page.locator("tbody tr").all()
        if style_of(row, "backgroundColor") != "rgba(0, 0, 0, 0)"
    ]
    assert tinted == [[str(told["marked_step"]), "violation"]]


@every_run
def test_text_fits_a_laptop_screen(show, found, name):
    page = show(found[name].report)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert page.evaluate(MISPLACED_WORDS) == []


def test_light_and_dark_are_both_legible(show, found):
    page = show(found["late-request"].report)
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(style_of(page.locator("body"), "backgroundColor"))
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5, scheme
    assert len(papers) == 2


def test_endless_run_says_how_much_is_left_out(show, found):
    page = show(found["endless"].report)
    total = int(found["endless"].told["explanation"][0].split()[1])
    left_out = total - page.locator("tr[id]").count()
    assert page.locator("table + p").inner_text() == f"And {left_out} more steps."


def test_clean_run_marks_nothing(show, growler, tmp_path):
    report = tmp_path / "clean.html"
    assert growler("sim", "commit-commit", "--steps", "--report", report).returncode == 0
    page = show(report)
    assert page.locator("h1").inner_text() == "A clean run"
    assert page.locator(".call").count() > 0
    assert page.locator(".marked").count() == 0


def test_replay_writes_the_same_page(growler, found, tmp_path):
    growler("replay", found["race"].trace, "--report", tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == found["race"].report.read_bytes()


def test_markup_in_a_trace_stays_text(show, growler, found, tmp_path):
    origin = found["race"].told["command"]
    markup = '<script>document.title="x"</script><img src=x>&lt;'.ljust(len(origin), "!")
    _, body = found["race"].trace.read_bytes().split(b"\n", 1)
    body = body.replace(origin.encode(), markup.encode())
    trace, report = tmp_path / "markup.trace", tmp_path / "markup.html"
    trace.write_bytes(b"growler trace 1 %08x\n%s" % (zlib.crc32(body), body))
    assert growler("replay", trace, "--report", report).returncode == 1
    page = show(report)
    assert markup in page.locator("footer").inner_text()
    assert page.locator("script, img").count() == 0
