"""Cleaning up after real drivers, whatever state a test left them in."""

from skerry.cli.client import until
from skerry.cli.demo.tour import leftovers
from skerry.host import daemons, mounts, namespaces
from skerry.host.machine import Machine


def sweep(state_dir):
    """Take away a cloud's processes, namespaces and mounts, as a reboot would."""
    machine = Machine(state_dir)
    for name in namespaces.names(machine.tag):
        namespaces.delete(name)
    daemons.terminate(each for group in machine.daemons().running().values() for each in group)
    mounts.unmount_below(state_dir)
    until(lambda: not leftovers(state_dir), "the machine to be clean", timeout=60)
