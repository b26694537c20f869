"""Command lines for small actors."""

import shlex
import sys
from pathlib import Path


def py(code: str, long_lived: bool = False) -> str:
    """See actor.py for what the code can call."""
    command = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("actor.py")), code])
    return f"ROUNDS=1 {command}" if long_lived else command


# Unlike a sleep, no jump of the clock ends it.
STALL = "os.read(os.pipe()[0], 1)"
INCREMENT = "put('n', get('n') + 1)"
LOCKED = f"while not claim('lock'): sleep(0.01)\n{INCREMENT}; delete('lock')"
NOBODY_FAILS = "assert not any(result['status'] for result in results().values())"
