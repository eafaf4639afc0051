"""Prints the public names of modules, with their parameters, as JSON: signatures.py MODULE...

It runs under the release's code as well as under this checkout's.
"""

import ast
import importlib
import inspect
import json
import sys


def parameters(function):
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [(each.name, each.kind.name, each.default is not each.empty) for each in found]


def describe(module, name):
    """Yield a name with its parameters, and for a class each public member with its own."""
    value = getattr(module, name)
    yield f"{module.__name__}.{name}", parameters(value)
    if inspect.isclass(value):
        for member, each in inspect.getmembers(value):
            if not member.startswith("_"):
                yield f"{module.__name__}.{name}.{member}", parameters(each)


def defined_in(module):
    """Return the names that a module's own source defines."""
    names = set()
    for node in ast.parse(inspect.getsource(module)).body:
        targets = (each for target in getattr(node, "targets", ()) for each in ast.walk(target))
        names |= {getattr(node, "name", "_"), *(getattr(each, "id", "_") for each in targets)}
    return sorted(name for name in names - set("DPRST") if not name.startswith("_"))


if __name__ == "__main__":
    modules = map(importlib.import_module, sys.argv[1:])
    found = (pair for each in modules for name in defined_in(each) for pair in describe(each, name))
    print(json.dumps(dict(found)))
