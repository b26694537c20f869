"""Fixtures for the tests of lake tables."""

from collections.abc import Callable
from pathlib import Path

import pytest

from tests.support.lake import Lake
from tests.support.server import Server


@pytest.fixture
def lake(growler_binary: Path, start_server: Callable[..., Server], tmp_path: Path) -> Lake:
    warehouse = tmp_path / "warehouse"
    return Lake(growler_binary, start_server("--warehouse", warehouse), warehouse)
