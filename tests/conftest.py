"""Fixtures for the tests that drive the growler binary."""

import os
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser, sync_playwright

from tests.support.dynamodb import connect
from tests.support.java import iceberg_client
from tests.support.lake import Lake
from tests.support.programs import find_program
from tests.support.seaweedfs import SeaweedFs
from tests.support.server import Server
from tests.support.stopped_clock import StoppedClock, compile_library


@pytest.fixture(scope="session", autouse=True)
def offline_aws_environment() -> Iterator[None]:
    """Keeps every client, here or in a child process, away from AWS and the user's account."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as dead_end:
        for name in list(os.environ):
            if name.startswith(("AWS_", "PYICEBERG_", "GROWLER_TOKEN")) or name.lower().endswith(
                "_proxy"
            ):
                patch.delenv(name)
        # Bound but not listening: a client that was given no endpoint is refused here.
        dead_end.bind(("127.0.0.1", 0))
        settings = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{dead_end.getsockname()[1]}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "BOTO_CONFIG": os.devnull,
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def growler_binary(pytestconfig: pytest.Config) -> Path:
    """$GROWLER_BINARY, or else build/growler."""
    binary = Path(os.environ.get("GROWLER_BINARY", pytestconfig.rootpath / "build/growler"))
    if not binary.is_file():
        pytest.fail(f"{binary} does not exist: run tools/test, or set GROWLER_BINARY")
    return binary.resolve()


@pytest.fixture(scope="session")
def growler(growler_binary: Path) -> Callable[..., subprocess.CompletedProcess[str]]:
    """growler(ARGUMENT, ...) runs a command to its end. Keywords go to subprocess.run."""

    def run(*arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        command = [str(part) for part in (growler_binary, *arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture
def start_server(growler_binary: Path) -> Iterator[Callable[..., Server]]:
    """start_server(ARGUMENT, ...) starts `growler serve --port 0 ...`, until the test ends."""
    with ExitStack() as servers:

        def start(*arguments: str | Path, **options: Any) -> Server:
            server = servers.enter_context(closing(Server(growler_binary, *arguments, **options)))
            server.wait_until_ready()
            return server

        yield start


@pytest.fixture(scope="session")
def stopped_clock_library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return compile_library(tmp_path_factory.mktemp("library"))


@pytest.fixture
def clock(stopped_clock_library: Path, tmp_path_factory: pytest.TempPathFactory) -> StoppedClock:
    return StoppedClock(stopped_clock_library, tmp_path_factory.mktemp("clock"))


@pytest.fixture
def start_timeless(
    start_server: Callable[..., Server], clock: StoppedClock
) -> Callable[..., Server]:
    """As start_server, with time standing still but for `clock.tick` and `advance_clock`."""
    return partial(start_server, env=clock.environment())


@pytest.fixture
def data_directory(tmp_path: Path) -> Path:
    return tmp_path / "data"


@pytest.fixture
def server(start_server: Callable[..., Server], data_directory: Path) -> Server:
    """A server on a new data directory."""
    return start_server("--data", data_directory)


@pytest.fixture
def dynamodb(server: Server) -> Iterator[Any]:
    """A boto3 client of `server`."""
    with closing(connect(server.url)) as client:
        yield client


@pytest.fixture
def lake(growler_binary: Path, start_server: Callable[..., Server], tmp_path: Path) -> Lake:
    warehouse = tmp_path / "warehouse"
    return Lake(growler_binary, start_server("--warehouse", warehouse), warehouse)


@pytest.fixture(scope="session")
def java_process() -> Iterator[Callable[..., Any]]:
    """Iceberg's Java library. A test that opens a catalog in it closes that too."""
    with iceberg_client() as call:
        yield call


@pytest.fixture(scope="session")
def seaweedfs(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[SeaweedFs]:
    program = shutil.which("weed", path=pytestconfig.rootpath / ".cache/seaweedfs/bin")
    program = program or shutil.which("weed")
    if program is None:
        pytest.skip("SeaweedFS is not on PATH, and tools/test needs micromamba to install it")
    with closing(SeaweedFs(Path(program), tmp_path_factory.mktemp("seaweedfs"))) as server:
        yield server


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = find_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
