"""A program outside the checkout builds against Growler, installed or as a subproject."""

import json
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

CONSUMER = Path(__file__).parent / "consumer"
CHECKOUT = Path(__file__).parents[2]
HEADERS = sorted(path.name for path in (CHECKOUT / "include/growler").iterdir())
OUTPUT = """memory: {n: 1}
disk: {n: 1}
remote: {n: 1}
catalog: shop.orders
simulator: not always true that it counts once
"""


def run(*command, cwd=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def build_option(build, name):
    options = json.loads(run("meson", "introspect", "--buildoptions", build))
    return next(option["value"] for option in options if option["name"] == name)


@pytest.fixture(scope="module")
def prefix(growler_binary, tmp_path_factory):
    """The build under test, installed into a DESTDIR and then moved."""
    build, folder = growler_binary.parent, tmp_path_factory.mktemp("installed")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", folder / "stage")
    (folder / "stage" / build_option(build, "prefix").lstrip("/")).rename(folder / "moved")
    assert files_in(folder / "stage") == []
    return folder / "moved"


@pytest.fixture(scope="module")
def search_path(prefix):
    [description] = prefix.rglob("growler.pc")
    return {"PKG_CONFIG_PATH": str(description.parent)}


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(CONSUMER, tmp_path / "consumer")


@pytest.fixture
def output_of(start_server, tmp_path):
    return lambda program: run(program, tmp_path, start_server().url)


def test_only_what_is_public_is_installed(prefix, growler_binary, search_path):
    lib = build_option(growler_binary.parent, "libdir")
    expected = ["bin/growler", f"{lib}/libgrowler.a", f"{lib}/pkgconfig/growler.pc"]
    expected += [f"include/growler/{name}" for name in HEADERS]
    if growler_binary.with_name("growler-arrow.so").exists():
        expected += ["lib/growler/growler-arrow.so"]
        expected += [path.relative_to(prefix) for path in prefix.glob("lib/growler/lib*.so.*")]
    assert files_in(prefix) == sorted(map(Path, expected))
    # A thin archive would only point into the build directory.
    with (prefix / lib / "libgrowler.a").open("rb") as archive:
        assert archive.readline() == b"!<arch>\n"
    assert str(CHECKOUT) not in (prefix / lib / "pkgconfig/growler.pc").read_text()
    version = run("pkg-config", "--modversion", "growler", **search_path)
    assert run(prefix / "bin/growler", "--version") == f"growler {version}"


def test_the_arrow_module_needs_no_checkout(prefix, growler_binary):
    if not growler_binary.with_name("growler-arrow.so").exists():
        pytest.skip("the Arrow module has not been built")
    libraries = run("ldd", prefix / "lib/growler/growler-arrow.so")
    assert "libarrow" in libraries
    assert "not found" not in libraries
    assert str(CHECKOUT) not in libraries
    # It gets as far as the endpoint in the environment, where nothing listens.
    command = [prefix / "bin/growler", "serve", "--port", "0", "--warehouse", "s3://bucket"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert f"Cannot reach s3://bucket at {os.environ['AWS_ENDPOINT_URL']}" in done.stderr


@pytest.mark.full
def test_each_header_compiles_alone(prefix, search_path):
    flags = shlex.split(run("pkg-config", "--cflags", "growler", **search_path))
    flags += ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-xc++", os.devnull]

    def check(name):
        run("g++", "-include", f"growler/{name}", *flags, cwd=prefix)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(check, HEADERS))


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++-19", marks=pytest.mark.full)])
def test_pkg_config_is_enough_for_a_plain_command(compiler, search_path, project, output_of):
    if shutil.which(compiler) is None:
        pytest.skip(f"{compiler} is not on PATH")
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "growler", **search_path))
    run(compiler, "consumer.cc", "-o", "consumer", *flags, cwd=project)
    assert output_of(project / "consumer") == OUTPUT


@pytest.mark.full
def test_meson_finds_the_installed_library(search_path, project, output_of):
    run("meson", "setup", "build", cwd=project, **search_path)
    run("ninja", "-C", "build", cwd=project)
    assert output_of(project / "build/consumer") == OUTPUT


def commit_working_tree(repository):
    """So that the test sees edits that are not committed yet."""
    run("git", "init", "--quiet", "--initial-branch=main", repository)
    git = ["git", f"--git-dir={repository}/.git", f"--work-tree={CHECKOUT}"]
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "add", "--all", cwd=CHECKOUT)
    run(*git, *identity, "commit", "--quiet", "--message=test", GIT_CONFIG_GLOBAL=os.devnull)


@pytest.mark.full
@pytest.mark.timeout(3600)
def test_a_subproject_from_a_git_url(project, tmp_path, output_of):
    repository = tmp_path / "growler"
    commit_working_tree(repository)
    (project / "subprojects").mkdir()
    (project / "subprojects/growler.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = main\n\n"
        "[provide]\ndependency_names = growler\n"
    )
    options = ["--force-fallback-for=growler", "-Dgrowler:werror=true", "-Ddebug=false"]
    run("meson", "setup", "build", f"--prefix={tmp_path}/prefix", *options, cwd=project)
    run("meson", "install", "-C", "build", cwd=project)

    assert files_in(tmp_path / "prefix") == [Path("bin/consumer")]
    assert not (project / "build/subprojects/growler/growler").exists()
    assert output_of(tmp_path / "prefix/bin/consumer") == OUTPUT
