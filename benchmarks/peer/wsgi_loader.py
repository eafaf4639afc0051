"""Loads a service's API in the peer's own environment."""

import importlib
import sys


def load(module: str, configuration: str) -> object:
    # The module parses the command line, which would otherwise hold gunicorn's options.
    sys.argv[1:] = ["--config-file", configuration]
    return importlib.import_module(module).application
