"""`skerry` as a later release might be: later_release.py STEPS ARGUMENT...

Its RPC version is higher by STEPS. Its offers, and the calls that it makes, have fields that this
release does not know. It deletes volumes with an operation that this release does not have.
"""

import sys
from dataclasses import replace

import msgspec

from skerry.cli.main import main
from skerry.host.rpc import client, versions
from skerry.node.remote_backends import RemoteBackends
from skerry.volume import operations


def offers(self, present=RemoteBackends.offers):
    extended = [
        each | {"colour": "red", "settings": each["settings"] | {"colour": "red"}}
        for each in present(self)
    ]
    return [*extended, {"type": "bucket", "name": "of a new kind"}]


def call(connect, target, method, arguments, present=client.call, **options):
    def extended(value):
        is_struct = isinstance(value, msgspec.Struct)
        return msgspec.to_builtins(value, enc_hook=str) | {"colour": None} if is_struct else value

    arguments = {name: extended(value) for name, value in arguments.items()}
    return present(connect, target, method, arguments | {"hurry": False}, **options)


def rename(old, new):
    """Give an operation another name, wherever it has been imported."""
    operation = next(each for each in vars(operations).values() if getattr(each, "name", "") == old)
    operations.earlier = replace(operation)
    object.__setattr__(operation, "name", new)


if __name__ == "__main__":
    versions.VERSION += int(sys.argv.pop(1))
    RemoteBackends.offers, client.call = offers, call
    rename("volume.delete.v1", "volume.delete.v2")
    main()
