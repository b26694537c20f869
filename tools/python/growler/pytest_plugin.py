from collections.abc import Iterator
from contextlib import ExitStack

import pytest

from ._botocore import Redirect
from ._endpoint import Endpoint
from ._environment import settings_for

ENDPOINT = pytest.StashKey[Endpoint]()
REDIRECT = pytest.StashKey[Redirect]()


def endpoint_of(config: pytest.Config) -> Endpoint:
    """One for all tests, so that a client which outlives a test goes on working."""
    if ENDPOINT not in config.stash:
        config.stash[ENDPOINT] = Endpoint()
        config.add_cleanup(config.stash[ENDPOINT].close)
    return config.stash[ENDPOINT]


def redirect_of(config: pytest.Config) -> Redirect:
    """botocore is patched from the first test that uses the fixture, and never without one."""
    if REDIRECT not in config.stash:
        patches = pytest.MonkeyPatch()
        config.add_cleanup(patches.undo)
        config.stash[REDIRECT] = Redirect(lambda: endpoint_of(config).url, patches)
    return config.stash[REDIRECT]


def point_at(endpoint: Endpoint, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in settings_for(endpoint.url).items():
        if value is None:
            monkeypatch.delenv(name, raising=False)
        else:
            monkeypatch.setenv(name, value)


def pytest_addoption(parser: pytest.Parser) -> None:
    summary = "point the environment at Growler for the whole session, from before the first import"
    parser.addini("growler_always", summary, type="bool", default=False)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.getini("growler_always"):
        patches = pytest.MonkeyPatch()
        early_config.add_cleanup(patches.undo)
        point_at(endpoint_of(early_config), patches)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Iterator[None]:
    """The test's other fixtures may be set up before `growler`."""
    with ExitStack() as stack:
        # Not "growler" itself, which may be a fixture of the suite's own.
        if "_growler_redirect" in getattr(item, "fixturenames", ()):
            redirect = redirect_of(item.config)
            redirect.begin()
            stack.callback(redirect.end)
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(request: pytest.FixtureRequest) -> Iterator[None]:
    """A fixture that made a table in Growler must not delete one of that name in AWS."""
    redirect = request.config.stash.get(REDIRECT, None)
    if redirect is None or not redirect.is_active:
        yield
        return
    # Finalizers run from the last to the first, so these two enclose the fixture's own.
    request.addfinalizer(redirect.end)
    yield
    request.addfinalizer(redirect.begin)


@pytest.fixture
def _growler_redirect(pytestconfig: pytest.Config) -> Iterator[None]:
    redirect = redirect_of(pytestconfig)
    redirect.note_settings()
    redirect.begin()
    yield
    redirect.end()


@pytest.fixture
def growler(
    pytestconfig: pytest.Config, monkeypatch: pytest.MonkeyPatch, _growler_redirect: None
) -> Endpoint:
    """A DynamoDB without tables, which AWS clients use by themselves."""
    endpoint = endpoint_of(pytestconfig)
    endpoint.reset()
    point_at(endpoint, monkeypatch)
    return endpoint
