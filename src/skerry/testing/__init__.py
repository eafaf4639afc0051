"""A simulated cloud of its own for each test of an OpenStack client.

pytest imports this package in every project that has Skerry installed, so the cloud's code is
imported only when one of these names is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skerry.testing.cloud import SimulatedCloud, simulated_cloud

__all__ = ["SimulatedCloud", "simulated_cloud"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module("skerry.testing.cloud"), name)
