"""The AWS SDK for JavaScript v3, whose tests are in javascript/."""

import os
import re
import subprocess
from pathlib import Path


def test_javascript_sdk_uses_tables_indexes_conditions_and_transactions(server):
    done = subprocess.run(
        ["node", "--test-reporter=tap", Path(__file__).parent / "javascript/sdk.test.mjs"],
        env={**os.environ, "GROWLER_ENDPOINT": server.url},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"^# pass [1-9]", done.stdout, re.MULTILINE), done.stdout
