"""What nodes say to each other, as one line for each value, so that a change cannot go unseen.

`python -m tests.cluster.rpc_contract` writes the file of the present version in rpc_versions/.
"""

import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import inspect

from skerry.host.rpc import client, versions
from skerry.host.rpc.messages import Request, methods_of
from skerry.node import configuration
from skerry.node.cloud import Cloud
from skerry.node.remote_backends import AnyOffer
from skerry.node.state_directory import StateDirectory
from skerry.share.drivers.abilities import CopyingRemotely

_EMPTY = "optional"  # Its default is empty, so a node that lacks the field can do without it.
_CHOICE = "choice"
# A caller needs only these kinds. It reads any other that it does not know as `DriverError`.
_SHARED_ERRORS = re.compile(r"skerry\.(core\.errors|\w+\.drivers\.protocol)")


def file_of(version):
    return Path(__file__).with_name("rpc_versions") / f"{version}.txt"


def stored(version):
    return set(file_of(version).read_text().splitlines())


def of(node):
    """Describe a node's calls, offers, errors and operations."""
    lines = {*describe("request", Request), *describe("offer", AnyOffer)}
    for name, target in node.cluster.rpc.targets.items():
        lines |= {*describe_target(name.partition(" ")[0], *target.classes)}
    lines |= {*describe_target("share_driver", CopyingRemotely)}  # No simulated driver has it.
    errors = (each for each in client.error_classes() if _SHARED_ERRORS.match(each.__module__))
    lines |= {f"error.{each.__name__} {_CHOICE}" for each in errors}
    return lines | {f"operation.{name} {_CHOICE}" for name in node.engine.operations}


def describe_target(target, *classes):
    for method in methods_of(*classes).values():
        yield f"{(place := f'{target}.{method.name}')} method"
        for each in list(method.signature.parameters.values())[1:]:
            is_empty = each.default is not each.empty and not each.default
            yield from describe(f"{place}.{each.name}", method.types[each.name], is_empty)
        yield from describe(f"{place}.return", method.types["return"])


def describe(place, kind, is_empty=False):
    return _lines(place, inspect.type_info(kind), is_empty)


def breaks(earlier, later):
    """Return the changes after which nodes of these two versions could not work together."""
    found = [f"removed or changed: {line}" for line in earlier - later]
    places = {line.split()[0] for line in earlier}
    for place, *words in map(str.split, later - earlier):
        is_in_old_value = place not in places and place.rpartition(".")[0] in places
        if is_in_old_value and words[-1] not in (_EMPTY, _CHOICE):
            found.append(f"added without an empty default: {place}")
    return sorted(found)


def _lines(place, kind, is_empty=False):
    options = kind.types if isinstance(kind, inspect.UnionType) else [kind]
    yield f"{place} {'|'.join(sorted(set(map(_name, options))))}" + f" {_EMPTY}" * is_empty
    for option in options:
        match option:
            case inspect.StructType() | inspect.DataclassType():
                tag = getattr(option, "tag", None)
                if tag:
                    yield f"{place}.{tag} {_CHOICE}"
                for field in option.fields:
                    name = ".".join(filter(None, [place, tag, field.encode_name]))
                    yield from _lines(name, field.type, _has_empty_default(field))
            case inspect.NamedTupleType():
                for position, field in enumerate(option.fields):
                    yield from _lines(f"{place}.{position}", field.type, _has_empty_default(field))
            case inspect.TupleType():
                for position, item in enumerate(option.item_types):
                    yield from _lines(f"{place}.{position}", item)
            case inspect.CollectionType():
                yield from _lines(f"{place}.*", option.item_type)
            case inspect.DictType():
                yield from _lines(f"{place}.*", option.value_type)
            case inspect.LiteralType():
                yield from (f"{place}.{value} {_CHOICE}" for value in option.values)
            case inspect.EnumType():
                yield from (f"{place}.{each.value} {_CHOICE}" for each in option.cls)


def _name(kind):
    match kind:
        case inspect.CustomType():  # A path, a stream or a context manager.
            return kind.cls.__name__
        case inspect.StructType() | inspect.DataclassType() | inspect.DictType():
            return "map"
        case inspect.NamedTupleType() | inspect.TupleType() | inspect.CollectionType():
            return "array"
    return type(kind).__name__.removesuffix("Type").lower()


def _has_empty_default(field):
    if field.default_factory is not msgspec.NODEFAULT:
        return not field.default_factory()
    return not (field.required or field.default)


if __name__ == "__main__":
    settings = configuration.load(None, ["profile=lab", "simulate=true"], {}, {})
    with TemporaryDirectory() as path, closing(Cloud(StateDirectory(Path(path)), settings)) as node:
        file_of(versions.VERSION).write_text("".join(f"{line}\n" for line in sorted(of(node))))
