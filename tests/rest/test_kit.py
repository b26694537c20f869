"""Apache Iceberg's own catalog and view tests, from its REST compatibility kit."""

import json
import subprocess

from tests.support.java import java_command

TESTS_IN_THE_KIT = 157
# docs/reference/compatibility.md gives the reasons.
EXPECTED_SKIPS = {
    "Tables.createAndDropEmptyNamespace",
    "Tables.createTableInUniqueLocation",
    "Tables.listNamespacesWithEmptyNamespace",
    "Tables.listTablesInEmptyNamespace",
    "Tables.namespacePropertiesOnEmptyNamespace",
    "Tables.testNamespaceWithDot",
    "Tables.testTableNameWithDot",
    "Views.listViewsInEmptyNamespace",
}


def test_compatibility_kit(start_server, warehouse, tmp_path, subtests):
    # The kit puts some tables and views in Java's temporary directory.
    elsewhere, report = tmp_path / "elsewhere", tmp_path / "verdicts.json"
    elsewhere.mkdir()
    server = start_server("--warehouse", warehouse, "--allow-location", elsewhere)
    options = [f"-Duri={server.url}", f"-Djava.io.tmpdir={elsewhere}"]
    subprocess.run([*java_command("CompatibilityKit.java", *options), report], check=True)

    verdicts = json.loads(report.read_text())
    for name, verdict in verdicts.items():
        with subtests.test(name):
            expected = "SKIPPED" if name in EXPECTED_SKIPS else "PASSED"
            assert verdict["status"] == expected, verdict["detail"]
    assert verdicts.keys() >= EXPECTED_SKIPS
    assert len(verdicts) == TESTS_IN_THE_KIT


def test_the_docs_name_every_skipped_test(pytestconfig):
    page = (pytestconfig.rootpath / "docs/reference/compatibility.md").read_text()
    assert [name for name in EXPECTED_SKIPS if f"`{name.split('.')[1]}`" not in page] == []
