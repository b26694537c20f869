"""Prints "PASSED FAILED SKIPPED" for a JUnit XML report, and fails if it lists no test case."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome_of(case: ElementTree.Element) -> str:
    marks = {child.tag for child in case}
    if marks & {"failure", "error"}:
        return "failed"
    # GoogleTest gives a disabled test a status, and no mark.
    if "skipped" in marks or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def main(report: str) -> None:
    try:
        counts = Counter(map(outcome_of, ElementTree.parse(report).iter("testcase")))
    except (OSError, ElementTree.ParseError) as error:
        sys.exit(f"cannot read {report}: {error}")
    if not counts:
        sys.exit(f"{report} lists no test case")
    print(counts["passed"], counts["failed"], counts["skipped"])


if __name__ == "__main__":
    main(sys.argv[1])
