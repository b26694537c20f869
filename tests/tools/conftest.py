"""Fixtures for the tests of the command line and the server."""

import platform
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from playwright.sync_api import Browser, sync_playwright

from tests.support.http import Connection
from tests.support.memory_cap import memory_cap
from tests.support.server import Server


@pytest.fixture
def open_connection() -> Iterator[Callable[[Server], Connection]]:
    """open_connection(SERVER) gives a connection that lasts until the test ends."""
    with ExitStack() as connections:
        yield lambda server: connections.enter_context(closing(Connection(server.port)))


@pytest.fixture
def start_capped(
    start_timeless: Callable[..., Server], growler_binary: Path
) -> Callable[..., Server]:
    """As start_timeless, with 1 GB of memory."""
    return lambda *arguments: start_timeless(*arguments, preexec_fn=memory_cap(growler_binary))


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    if chromium is None:
        if platform.system() == "Linux" and platform.freedesktop_os_release()["ID"] == "debian":
            pytest.fail("chromium is not on PATH: run tools/test, which installs it")
        pytest.skip("chromium is not on PATH")
    if chromium.startswith("/snap/"):
        pytest.skip("chromium is a snap, which cannot read the temporary directory")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
