"""Letting a libvirtd open a tap that is in another network namespace than its own.

That is so for a guest that was started with no card. A tap that is open keeps working when it is
moved, but loses its bridge and its settings.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skerry.compute.drivers.protocol import Nic
from skerry.core.errors import DriverError
from skerry.host import namespaces, programs


@contextmanager
def lent_tap(pid: int, nic: Nic, *, is_open: bool) -> Iterator[None]:
    """Have the tap in the namespace of a process during the block, and back home after it.

    An interrupted call may have left a tap there. With `is_open`, that is the guest's own.
    """
    if (theirs := Path(f"/proc/{pid}/ns/net")).samefile(namespaces.file_of(nic.namespace)):
        yield
        return
    link = ("nsenter", f"--net={theirs}", "ip", "-oneline", "link")
    if not is_open:
        with suppress(DriverError):
            programs.run(*link, "delete", "dev", nic.tap)
        namespaces.configure(nic.namespace, f"link set dev {nic.tap} netns {pid}")
    try:
        yield
    finally:
        if f" {nic.tap}:" in programs.run(*link):
            if nic.tap in namespaces.links(nic.namespace):
                namespaces.configure(nic.namespace, f"link delete dev {nic.tap}")
            programs.run(*link, "set", "dev", nic.tap, "netns", nic.namespace)
