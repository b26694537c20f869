"""Fixtures for the tests of schema export."""

import pytest

from tests.support.exporting import Exporting
from tests.support.lake import Lake


@pytest.fixture
def embedded(lake: Lake) -> Exporting:
    """With the namespace shop."""
    catalog = Exporting(lake, lake.server.url)
    catalog.ok("create-namespace", "shop")
    return catalog
