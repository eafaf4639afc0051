"""Each field that a request's body declares is read by its service, or is refused by name."""

import ast
from functools import cache
from pathlib import Path

from msgspec import inspect

import skerry
from skerry.core.fields import Unsupported
from skerry.http.microversions import split_range
from tests.support import routes
from tests.support.routes import rehearsal, targets


def structs_in(kind):
    if isinstance(kind, inspect.StructType):
        yield kind
    inner = [split_range(field.type)[0] for field in getattr(kind, "fields", ())]
    inner += getattr(kind, "types", ())
    for each in (*inner, *filter(None, [getattr(kind, "item_type", None)])):
        yield from structs_in(each)


def declared_by(target):
    """Yield each field of a route's body, with its class."""
    for struct in structs_in(target.shape):
        if struct.cls.__module__.startswith("skerry."):
            yield from ((struct.cls, field) for field in struct.fields)


def is_unsupported(owner, field):
    return owner.__annotations__.get(field.name) is Unsupported


def package_declaring(owner, field):
    base = next(each for each in owner.__mro__ if field.name in each.__annotations__)
    return base.__module__.split(".")[1]


@cache
def names_read_in(package):
    """Return the attributes that a package reads, and the words of its constants for `getattr`."""
    names = set()
    for file in Path(skerry.__file__).with_name(package).rglob("*.py"):
        tree = ast.parse(file.read_text())
        names |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        constants = [node.value for node in tree.body if isinstance(node, ast.Assign)]
        tuples = [each for each in constants if isinstance(each, ast.Tuple)]
        names |= {getattr(item, "value", None) for each in tuples for item in each.elts}
    return names


def test_every_field_is_read():
    unread = {
        f"{owner.__module__}.{owner.__name__}.{field.name}"
        for target in targets()
        for owner, field in declared_by(target)
        if not (is_unsupported(owner, field) or isinstance(field.type, inspect.NoneType))
        and field.name not in names_read_in(package_declaring(owner, field))
    }
    assert unread == set()


def test_a_value_in_an_unsupported_field_is_refused_by_name(cloud):
    furnished, replies = routes.furnish(cloud, cloud.admin, "own"), {}
    with rehearsal(cloud):
        for target in targets():
            names = {f.encode_name for owner, f in declared_by(target) if is_unsupported(owner, f)}
            for name, _, put in target.variants(furnished) if names else ():
                if name in names:
                    reply = target.send(cloud.admin, target.path_values(furnished), put("x"))
                    replies[str(target), name] = reply.status_code, f"'{name}'" in reply.text
    assert len(replies) > 10
    assert {key for key, told in replies.items() if told != (400, True)} == set()
