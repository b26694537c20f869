"""Fixtures for the tests of discovery."""

from pathlib import Path

import pytest

from tests.support.survey import Survey


@pytest.fixture(scope="session")
def survey(growler_binary: Path) -> Survey:
    return Survey(growler_binary)
