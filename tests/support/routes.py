"""The live route table, and a plausible request for each route.

Each service has a tests/SERVICE/specimens.py. Its `furnish(cloud, user, name)` gives a user one of
everything, and returns the values for the fields of paths and bodies, by the field's name or by
"COLLECTION/name" or "COLLECTION/PART/name". Its `SHAPES` describes the bodies that a handler takes
as plain JSON, and its `NEEDED` names the optional fields and parameters without which a request
would not get far. Its `REACHING` gives `Target.given` for a route, or for one field of it, where
more than that is needed.
"""

import ast
import importlib
import json
import re
from collections.abc import Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple
from unittest.mock import patch

import msgspec
from msgspec import inspect

from skerry.http import listing
from skerry.http.microversions import Version, split_range
from skerry.http.routes import Api, Route
from skerry.node import api
from tests.support import statements

PACKAGES = {  # In the order in which they are furnished.
    "identity": api.IDENTITY,
    "image": api.IMAGE,
    "network": api.NETWORK,
    "volume": api.VOLUME,
    "share": api.SHARE,
    "compute": api.COMPUTE,
    "node": api.SKERRY,
}
_FIELD = re.compile(r"\{(\w+)\}")
_VARYING = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+")


def specimens_of(package):
    return importlib.import_module(f"tests.{package}.specimens")


def furnish(cloud, user, name):
    """Return each service's specimens, by package."""
    furnished = {each: specimens_of(each).furnish(cloud, user, name) for each in PACKAGES}
    cloud.settle()
    return furnished


def metadata_shapes(resource):
    whole = {"metadata": dict[str, str]}
    return {
        f"POST {resource}/metadata": whole,
        f"PUT {resource}/metadata": whole,
        f"PUT {resource}/metadata/{{key}}": {"meta": dict[str, str]},
    }


def masked(reply):
    """Return what a reply says, without the ids and times that differ from cloud to cloud."""
    return reply.status_code, _VARYING.sub("*", reply.text)


class Target(NamedTuple):
    package: str
    api: Api
    route: Route
    # Further fields to send, each with a specimen's name or a value. None leaves a field out.
    given: Mapping = MappingProxyType({})

    def __str__(self):
        return f"{self.verb} {self.api.prefix}{self.route.base}{self.route.path}"

    @property
    def verb(self):
        return self.route.action or self.route.method

    @property
    def fields(self):
        return _FIELD.findall(self.route.path)

    @property
    def version(self):
        """The highest microversion that has the route."""
        if self.api.versions and self.route.until:
            major, minor = self.route.until
            return str(Version(major, minor - 1))
        return self.api.versions and str(self.api.versions.highest)

    @property
    def shape(self):
        """The type of the whole body, or None."""
        return _shape_of(self.package, self.route)

    @property
    def needed(self):
        needed = getattr(specimens_of(self.package), "NEEDED", {})
        names = [*needed.get(f"{self.verb} {self.route.path}", "").split(), *self.given]
        return [name for name in names if self.given.get(name, name) is not None]

    def reaching(self, field=""):
        """Return the target with what else a request must hold for this field to be looked at."""
        known = getattr(specimens_of(self.package), "REACHING", {})
        key = f"{self.verb} {self.route.path}"
        return self._replace(given=known.get(f"{key} {field}") or known.get(key, {}))

    def query(self, furnished):
        names = self.needed if self.verb == "GET" else ()
        return {name: self.specimen(furnished, name) for name in names}

    def specimen(self, furnished, field):
        collection, *below = self.route.path.strip("/").split("/")
        field = (given := self.given.get(field)) or field
        keys = ["/".join([collection, *below[1:2], field]), f"{collection}/{field}", field]
        places = [furnished[self.package], *furnished.values()]
        found = (each.get(key) for each in places for key in keys)
        return next(filter(None, found), given)

    def path_values(self, furnished):
        values = {field: self.specimen(furnished, field) for field in self.fields}
        missing = [field for field, value in values.items() if value is None]
        assert not missing, f"{self}: return {missing} from tests/{self.package}/specimens.py"
        return values

    def body(self, furnished):
        return self.shape and self.example(furnished, self.shape, "")

    def example(self, furnished, kind, name):
        """Return a value of a type that has only what is required."""
        if isinstance(kind, inspect.UnionType):
            return self.example(furnished, kind.types[0], name)
        if isinstance(kind, inspect.StructType):
            required = (f for f in kind.fields if f.required or f.encode_name in self.needed)
            return {
                f.encode_name: self.example(furnished, split_range(f.type)[0], f.encode_name)
                for f in required
            }
        if isinstance(kind, inspect.ListType):
            return [self.example(furnished, kind.item_type, name)]
        if isinstance(kind, inspect.TupleType):
            return [self.example(furnished, each, name) for each in kind.item_types]
        if isinstance(kind, inspect.DictType):
            return {"key": self.example(furnished, kind.value_type, "")}
        if isinstance(kind, inspect.LiteralType):
            named = self.specimen(furnished, name)
            return named if named in kind.values else kind.values[0]
        if isinstance(kind, inspect.IntType | inspect.FloatType):
            return max(kind.ge or 0, 2)
        if isinstance(kind, inspect.StrType):
            return self.specimen(furnished, name) or "x"
        return False if isinstance(kind, inspect.BoolType) else None

    def variants(self, furnished, kind=None, name=""):
        """Yield each place in the body: its name, its type, and how to put a value there."""
        kind = kind or self.shape
        yield name, kind, lambda value: value
        for option in kind.types if isinstance(kind, inspect.UnionType) else [kind]:
            for key, inner in _parts(option):
                base = self.example(furnished, option, name)
                for place, leaf, put in self.variants(furnished, inner, key or name):
                    yield (
                        place,
                        leaf,
                        lambda v, b=base, k=key, p=put: b | {k: p(v)} if k else [p(v)],
                    )

    @property
    def words(self):
        """All that the handler's module and those beside it might take for a parameter's name."""
        module = importlib.import_module(self.route.handler.__module__)
        near = [each for each in vars(module).values() if type(each) is type(module)]
        sources = [each for each in near if re.search("api|views", each.__name__)] + [
            module,
            listing,
        ]
        return sorted({word for source in sources for word in _words_in(source.__file__)})

    def send(self, user, values, body=None, *, query=None, raw=None, version=None, headers=()):
        route = self.route
        url = self.api.prefix + route.base + _FIELD.sub(lambda m: values[m[1]], route.path)
        sent = {"X-Subject-Token": user.http.headers["X-Auth-Token"], **dict(headers)}
        if self.api.versions:
            sent["OpenStack-API-Version"] = f"{self.api.versions.service} {version or self.version}"
        if route.upload:
            sent["Content-Type"], raw = "application/octet-stream", raw or b"data"
        elif self.package == "image" and route.method == "PATCH":
            sent["Content-Type"] = "application/openstack-images-v2.1-json-patch"
        if raw is None and self.shape:
            raw = json.dumps(body).encode()
        return user.http.request(route.method, url, params=query, content=raw, headers=sent)


def targets(*packages):
    return [
        Target(p, PACKAGES[p], route) for p in packages or PACKAGES for route in PACKAGES[p].routes
    ]


def narrowing(words, ask):
    """Ask with many parameters at once. A refusal hides the rest, so then ask with each half."""
    reply = ask(words)
    if len(words) > 1 and reply.status_code >= 400:
        yield from narrowing(words[: len(words) // 2], ask)
        yield from narrowing(words[len(words) // 2 :], ask)
    else:
        yield words, reply


@contextmanager
def rehearsal(cloud, look=lambda tx: None):
    """Roll every request back, so that each finds the same cloud. Yield the tables written to.

    `look` is shown the transaction of each write that would have been committed.
    """
    db, written = cloud.node.db, []

    class Undo(Exception):
        pass

    @contextmanager
    def write(**how):
        with suppress(Undo), type(db).write(db, **how) as tx:
            yield tx
            look(tx)
            raise Undo

    def note(_connection, statement):
        written.extend(re.findall(r"^(?:INSERT INTO|UPDATE|DELETE FROM) (\S+)", statement))

    cloud.settle()
    cloud.node.engine.stop()
    try:
        # Nor is a wrong password held against the next request.
        forgiving = patch.object(cloud.node.identity.throttle, "admit", return_value=0)
        with patch.object(db, "write", write), forgiving, statements.overheard(note):
            yield written
    finally:
        cloud.restart()


@cache
def _shape_of(package, route):
    shapes = getattr(specimens_of(package), "SHAPES", {})
    kind = shapes.get(f"{route.action or route.method} {route.path}", route.body_type)
    if kind is None and not route.action:
        return None
    return inspect.type_info(_as_type({route.envelope: kind} if route.envelope else kind))


def _as_type(kind):
    """A dictionary stands for an object that needs those keys, and a list for a list of them."""
    if isinstance(kind, list):
        return list[_as_type(kind[0])]
    if not isinstance(kind, dict):
        return kind
    fields = [(f"field{n}", _as_type(inner)) for n, inner in enumerate(kind.values())]
    return msgspec.defstruct(
        "Body", fields, rename={f"field{n}": key for n, key in enumerate(kind)}
    )


def _parts(kind):
    if isinstance(kind, inspect.StructType):
        return [(field.encode_name, split_range(field.type)[0]) for field in kind.fields]
    if isinstance(kind, inspect.DictType):
        return [("key", kind.value_type)]
    return [(None, kind.item_type)] if isinstance(kind, inspect.ListType) else []


@cache
def _words_in(file):
    nodes = list(ast.walk(ast.parse(Path(file).read_text())))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    texts += [node.arg for node in nodes if isinstance(node, ast.keyword)]
    return {
        word
        for text in texts
        if isinstance(text, str) and re.fullmatch(r"[\w:.~ -]*[\w~]", text)
        for word in text.split()
    }
