"""The rules of docs/architecture.md that the compiler cannot enforce."""

import posixpath
import re
from pathlib import Path

import pytest

# Lowest first. A file may include its own layer and those before it.
LAYERS = [
    "core/model",
    "core/expression",
    "core/partiql",
    "core/engine",
    "core/wire",
    "core/catalog",
    "core/lake",
    "store",
    "sim",
    "tools",
]
# The catalog and the lake stand on the seams alone, so that they run on any DynamoDB.
FORBIDDEN = {("core/catalog", "core/engine"), ("core/lake", "core/engine")}

PUBLIC = "include/growler/"
# The other public headers belong to the model.
PUBLIC_HEADER_LAYERS = {
    "catalog.h": "core/catalog",
    "schema_registry.h": "core/catalog",
    "table_metadata.h": "core/catalog",
    "database.h": "store",
    "local_files.h": "store",
    "remote.h": "store",
    "simulator.h": "sim",
    "simulator_gtest.h": "sim",
}
PUBLIC_DEPENDENCIES = {"tl/expected.hpp"}

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')
STANDARD_HEADER = re.compile(r"[a-z_]+")
DEPENDENCY_NAME = re.compile(r"\b(rocksdb|boost|protobuf|nlohmann)\b")
# Distributions and shuffles count: their results differ between standard libraries.
AMBIENT = re.compile(
    r"""
    \b( \w+_clock::now | (system|steady|high_resolution|utc)_clock | sleep_for | sleep_until
      | random_device | \w+_distribution | SystemEnv )\b
    | \b(std|ranges)::(shuffle|sample)\b
    | (?<![\w.>])( time | clock_gettime | gettimeofday | timespec_get | (u|nano)?sleep
      | s?rand | [dlm]rand48 | arc4random | getrandom | getentropy | getpid )\s*\(
    | (?<!\w)(std)?::(clock|random)\s*\(
    """,
    re.VERBOSE,
)
# These stop at the first character that is no digit, and some also wrap a number that is too large.
HALF_PARSER = re.compile(
    r"""
    \b( from_chars | sto(i|l|ll|ul|ull|f|d|ld) | strto(l|ll|ul|ull|f|d|ld|imax|umax)
      | ato(i|l|ll|f) | v?[sf]?scanf | lexical_cast )\b
    | \bi?stringstream\b.*>>
    | \bas<\s*(std::)?( u?int(\d+_t)? | unsigned | long | size_t | float | double )\b
    """,
    re.VERBOSE,
)
MAY_HALF_PARSE = ("core/base/parse_number.h", "tools/bench/")
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | R"(\w*)\(.*?\)\1" | "(\\.|[^"\\\n])*" | '(\\.|[^'\\\n])' """,
    re.VERBOSE | re.DOTALL,
)


def layer_of(path):
    if path.startswith(PUBLIC):
        return PUBLIC_HEADER_LAYERS.get(path.removeprefix(PUBLIC), "core/model")
    return next((layer for layer in LAYERS if path.startswith(f"{layer}/")), None)


def resolve(path, header):
    """The project file that an #include names, or None for one from outside."""
    if header.startswith("growler/"):
        return f"include/{header}"
    if header.startswith("."):
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), header))
    folder = header.partition("/")[0]
    return (
        header if folder in {"core", "store", "sim", "tools", "include", "tests", "fuzz"} else None
    )


def include_fault(path, header):
    included = resolve(path, header)
    if path.startswith(PUBLIC):
        outside_allowed = STANDARD_HEADER.fullmatch(header) or header in PUBLIC_DEPENDENCIES
        if not (included.startswith(PUBLIC) if included else outside_allowed):
            return f"a public header includes {header}"
    if included is None:
        return None
    own, other = layer_of(path), layer_of(included)
    if other is None or LAYERS.index(other) > LAYERS.index(own) or (own, other) in FORBIDDEN:
        return f"{own} includes {header}"
    return None


def code_fault(path, code):
    if path.startswith(PUBLIC) and (found := DEPENDENCY_NAME.search(code)):
        return f"a public header names {found[0]}"
    if path.startswith(("core/", "sim/")) and (found := AMBIENT.search(code)):
        return f"{found[0]} does not come from Env"
    if not path.startswith(MAY_HALF_PARSE) and (found := HALF_PARSER.search(code)):
        return f"{found[0]} may read half of a number: use ParseNumber"
    return None


def faults_in(path, text):
    if layer_of(path) is None:
        return [f"{path}: belongs to no layer"]
    code = COMMENT_OR_LITERAL.sub(lambda match: "\n" * match[0].count("\n"), text)
    faults = []
    for number, (line, code_line) in enumerate(
        zip(text.split("\n"), code.split("\n"), strict=True)
    ):
        include = INCLUDE.match(line)
        if fault := include_fault(path, include[1]) if include else code_fault(path, code_line):
            faults.append(f"{path}:{number + 1}: {fault}")
    return faults


@pytest.mark.parametrize("folder", ["include", "core", "store", "sim", "tools"])
def test_the_sources_keep_the_rules(folder):
    root = Path(__file__).parent.parent
    sources = sorted(file for file in (root / folder).rglob("*") if file.suffix in {".cc", ".h"})
    assert sources
    faults = [
        fault
        for file in sources
        for fault in faults_in(file.relative_to(root).as_posix(), file.read_text("utf-8"))
    ]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("path", "line", "fault"),
    [
        ("core/model/a.cc", '#include "core/engine/engine.h"', "core/model includes"),
        ("core/model/a.cc", '#include "../engine/engine.h"', "core/model includes"),
        ("core/catalog/a.cc", '#include "core/engine/engine.h"', "core/catalog includes"),
        ("core/catalog/a.cc", "#include <growler/database.h>", "core/catalog includes"),
        ("core/wire/a.h", '#include "growler/catalog.h"', "core/wire includes"),
        ("store/a.cc", '#include "sim/runtime/scheduler.h"', "store includes"),
        ("sim/a.cc", '#include "tools/cli/command.h"', "sim includes"),
        ("tools/a.cc", '#include "tests/support/results.h"', "tools includes"),
        ("include/growler/value.h", '#include "growler/remote.h"', "core/model includes"),
        ("include/growler/database.h", '#include "core/model/storage.h"', "public header includes"),
        ("include/growler/database.h", "#include <rocksdb/db.h>", "public header includes"),
        ("include/growler/catalog.h", "namespace nlohmann { class json; }", "names nlohmann"),
        ("core/engine/a.cc", "auto t = std::chrono::system_clock::now();", "system_clock"),
        ("core/engine/a.cc", "auto t = std::time(nullptr);", "time("),
        ("core/catalog/a.cc", 'Log("//"); SystemEnv().Now();', "SystemEnv"),
        ("sim/a.cc", "int n = 1'000 + rand() + 1'000;", "rand("),
        ("sim/a.cc", "std::uniform_int_distribution<int> pick;", "uniform_int_distribution"),
        ("core/lake/a.cc", "std::from_chars(begin, end, n);", "from_chars may read half"),
        ("store/a.cc", "auto n = std::stoull(text);", "stoull may read half"),
        ("sim/a.cc", "double n = strtod(text, nullptr);", "strtod may read half"),
        ("tools/a.cc", 'sscanf(text, "%d", &n);', "sscanf may read half"),
        ("tools/a.cc", "std::istringstream(text) >> n;", "may read half"),
        ("tools/a.cc", "auto n = node.as<std::uint16_t>();", "may read half"),
        ("core/extra/a.cc", "", "belongs to no layer"),
    ],
)
def test_a_broken_rule_is_found(path, line, fault):
    [found] = faults_in(path, line)
    assert fault in found


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("core/catalog/a.cc", '#include "growler/dynamo.h"'),
        ("sim/a.cc", '#include "growler/database.h"'),
        ("core/engine/a.cc", "Time t = env.Now() + entry.time();  // Not system_clock."),
        ("core/engine/a.cc", 'return Invalid("time() is not a function");'),
        ("store/a.cc", "auto t = std::chrono::system_clock::now();"),
        ("store/a.cc", "auto stored = ParseNumber<int>(text);  // Not stoi."),
        ("store/a.cc", "std::istringstream lines(text);"),
        ("tools/bench/a.cc", "int port = std::stoi(argv[1]);"),
    ],
)
def test_lawful_code_passes(path, line):
    assert faults_in(path, line) == []
