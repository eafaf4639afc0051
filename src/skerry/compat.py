"""The names that a release offered and that have since changed. They import as they always did.

All such forwarding is in this file. `skerry/__init__.py` installs it.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_SHARE_VALUES = {
    "Hosting": "skerry.share.drivers.protocol:ServerInfo",
    "Served": "skerry.share.drivers.protocol:ExportInfo",
}
# For each module of the release: its former names, and where each of them is now.
FORMER_NAMES = {
    "skerry.core.errors": {"retold": "skerry.core.errors:translate_error"},
    "skerry.core.inventory": {"located": "skerry.core.inventory:on_backend"},
    "skerry.core.shelf": {"Shelf": "skerry.core.json_store:JsonStore"},
    "skerry.host.requirements": {
        "Gap": "skerry.core.backend:Blocker",
        "gaps": "skerry.host.requirements:blockers",
    },
    "skerry.core.backend": {"Gap": "skerry.core.backend:Blocker"},
    "skerry.share.drivers.protocol": _SHARE_VALUES,
    "skerry.share.drivers.abilities": _SHARE_VALUES,
}
# For each module: the former names of its classes' methods, which take no arguments.
FORMER_METHODS = {"skerry.host.requirements": {"blocker": "gap"}}


def call_method(instance: object, module: str, name: str) -> Any:
    """Call a method of a protocol in `module`. Outside code may have it under its former name."""
    return (getattr(instance, FORMER_METHODS[module][name], None) or getattr(instance, name))()


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in FORMER_NAMES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(spec.loader)
        return spec


class _Loader(Loader):
    """Runs a module's own file, if it still has one, and then adds its former names."""

    def __init__(self, own: Loader | None) -> None:
        self._own = own

    def exec_module(self, module: ModuleType) -> None:
        if self._own:
            self._own.exec_module(module)
        for present, former in FORMER_METHODS.get(module.__name__, {}).items():
            for each in vars(module).values():
                if isinstance(each, type) and present in vars(each):
                    setattr(each, former, _forwarding_to(present))
        for former, place in FORMER_NAMES[module.__name__].items():
            home, _, present = place.partition(":")
            setattr(module, former, getattr(import_module(home), present))


def _forwarding_to(name: str) -> Any:
    return lambda self: getattr(self, name)()
