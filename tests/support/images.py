"""Guest images, which are kept between runs because they take minutes to build."""

import hashlib
import subprocess
from pathlib import Path

from skerry.cli.demo import guest
from skerry.host.machine import file_lock

_SCRIPT = Path(__file__).parents[2] / "scripts/build-cloud-image"


def demo_guest(directory):
    path = directory / "guest.qcow2"
    return built(path, [guest.__file__, *guest.SCRIPTS.rglob("*")], lambda: guest.build(path))


def cloud_image(path, packages):
    """Return a likeness of Debian's cloud image that also has these packages."""
    command = [_SCRIPT, path, *packages]
    return built(
        path, [_SCRIPT], lambda: subprocess.run(command, check=True, timeout=2400), packages
    )


def built(path, sources, build, arguments=()):
    """Build a file unless it was built from these same sources and arguments."""
    contents = [
        Path(each).read_bytes() for each in sorted(map(str, sources)) if Path(each).is_file()
    ]
    contents.append(" ".join(arguments).encode())
    wanted, stamp = hashlib.sha256(b"".join(contents)).hexdigest(), path.with_suffix(".sha256")
    with file_lock(path.with_suffix(".lock"), 7200):
        if not (path.exists() and stamp.exists() and stamp.read_text() == wanted):
            build()
            stamp.write_text(wanted)
    return path
