"""The peer's Python environment."""

import os
import sys
from pathlib import Path

from benchmarks.printing import progress
from skerry.host import programs

CHECKOUT = Path(__file__).parents[2]

# As it is imported, oslo.utils finds this machine's address by connecting a socket to an outside
# one, whatever the configuration says.
_LOOPBACK_ONLY = """

def get_my_ipv4():
    return "127.0.0.1"


def get_my_ipv6():
    return "::1"
"""


def install(venv: Path) -> None:
    """Do nothing if these pins are installed at this path already."""
    pins, stamp = CHECKOUT / "requirements/peer.txt", venv / "installed"
    wanted = f"{venv}\n{pins.read_text()}{_LOOPBACK_ONLY}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    progress(f"Installing OpenStack in {venv}")
    _uv("venv", "--clear", "--python", sys.executable, venv)
    # Copies, and not links into uv's cache, because one file is edited.
    options = ("--no-deps", "--compile-bytecode", "--link-mode=copy")
    _uv("pip", "install", *options, "--python", venv, "--requirement", pins)
    (module,) = venv.glob("lib/*/site-packages/oslo_utils/netutils.py")
    module.write_text(module.read_text() + _LOOPBACK_ONLY)
    programs.run(venv / "bin/python", "-m", "compileall", module)
    stamp.write_text(wanted)


def _uv(*arguments: programs.Argument) -> None:
    uv = CHECKOUT / ".tools/bin/uv"
    programs.run(uv, "--quiet", *arguments, environment=os.environ, timeout=1800)
