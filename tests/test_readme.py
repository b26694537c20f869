"""The README's C++ example is the one that is compiled, and prints what the README says."""

import subprocess


def test_embedded_example(pytestconfig, growler_binary):
    readme = (pytestconfig.rootpath / "README.md").read_text()
    source = (pytestconfig.rootpath / "docs/examples/embedded.cc").read_text()
    program = growler_binary.parent / "docs/examples/embedded"
    output = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    assert f"```cpp\n{source}```\n\n```\n{output}```" in readme
