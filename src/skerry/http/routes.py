"""The route table: path, microversion range, permission and body of every call."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypedDict, TypeVar, Unpack

from falcon.routing import CompiledRouter

from skerry.core.context import Caller
from skerry.core.errors import Forbidden, Invalid, MethodNotAllowed, NotFound
from skerry.http import ids
from skerry.http.error_formats import ErrorFormat
from skerry.http.microversions import Microversions, Version, VersionRange
from skerry.http.policy import ANYONE, SIGNED_IN, Permission

Handler = TypeVar("Handler", bound=Callable[..., Any])


class KnownParameters(NamedTuple):
    """A route's query parameters, and the version from which it refuses any other."""

    since: Version
    names: Collection[str] = ()
    later: Mapping[str, Version] = {}  # Further names, each with the version that added it.

    def refuse_others(self, given: Iterable[str], version: Version) -> None:
        for name in given if version >= self.since else ():
            if name in self.later and version < self.later[name]:
                raise Invalid(f"'{name}' needs API version {self.later[name]}.")
            if name not in self.later and name not in self.names:
                raise Invalid(f"This request has no query parameter '{name}'.")


class Options(TypedDict, total=False):
    status: int
    since: Version  # The first microversion that has the route.
    until: Version  # The first that no longer has it.
    envelope: str  # The key that holds the typed body.
    slow: bool  # It hashes a password, so it runs on threads of its own.
    upload: bool  # It returns a `Receiver` for a body of any size.
    bulk: bool  # The envelope may be in the plural, and hold a list that is all made or not at all.
    writes: bool  # It is a GET that may store something.
    only: KnownParameters  # It refuses the query parameters that it does not know.


@dataclass(frozen=True, eq=False)
class Route:
    """One call of an API.

    Its handler takes the `Call`, the path's fields by name, and `body` if it declares one.
    """

    method: str
    base: str
    path: str
    handler: Callable[..., Any]
    allow: Permission
    action: str | None = None
    status: int = 200
    since: Version | None = None
    until: Version | None = None
    envelope: str | None = None
    slow: bool = False
    upload: bool = False
    bulk: bool = False
    writes: bool = False
    only: KnownParameters | None = None

    @cached_property
    def may_write(self) -> bool:
        return self.method != "GET" or self.writes

    @cached_property
    def body_type(self) -> Any:
        return self.handler.__annotations__.get("body")

    @cached_property
    def versions(self) -> VersionRange:
        return VersionRange(self.since, self.until)


class Routes(list[Route]):
    """The routes of one module. Those with no `base` are outside microversions."""

    def __init__(self, base: str = "") -> None:
        super().__init__()
        self._base = base

    def get(
        self, path: str, *, allow: Permission, **options: Unpack[Options]
    ) -> Callable[[Handler], Handler]:
        """Serve GET, and HEAD with it."""
        return self.add("GET", path, allow=allow, **options)

    def post(
        self, path: str, *, allow: Permission, **options: Unpack[Options]
    ) -> Callable[[Handler], Handler]:
        return self.add("POST", path, allow=allow, **options)

    def put(
        self, path: str, *, allow: Permission, **options: Unpack[Options]
    ) -> Callable[[Handler], Handler]:
        return self.add("PUT", path, allow=allow, **options)

    def delete(
        self, path: str, *, allow: Permission, **options: Unpack[Options]
    ) -> Callable[[Handler], Handler]:
        return self.add("DELETE", path, allow=allow, **options)

    def action(
        self, path: str, name: str, *, allow: Permission, **options: Unpack[Options]
    ) -> Callable[[Handler], Handler]:
        """Serve a POST to PATH/action whose body has the key `name`."""
        options = {"status": 202, "envelope": name, **options}
        return self.add("POST", f"{path}/action", name, allow=allow, **options)

    def add(
        self,
        method: str,
        path: str,
        action: str | None = None,
        *,
        allow: Permission,
        **options: Unpack[Options],
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.append(Route(method, self._base, path, handler, allow, action, **options))
            return handler

        return register


class Api:
    """One service's routes, with its error format and its microversions."""

    def __init__(
        self,
        prefix: str,
        error_format: ErrorFormat,
        routes: Iterable[Routes],
        *,
        versions: Microversions | None = None,
        project_after: str | None = None,
        former_base: str | None = None,
        needs_project: bool = True,
        only: KnownParameters | None = None,
        lone_envelope: bool = False,
    ) -> None:
        """`project_after` is the base that a client may follow with its project's id.

        `former_base` is another name for it, which stands for the lowest microversion. `only`
        applies to each GET that has none of its own. With `lone_envelope`, a body may have no key
        beside its envelope.
        """
        self.prefix = prefix
        self.error_format = error_format
        self.versions = versions
        self.routes = [route for each in routes for route in each]
        self._needs_project = needs_project
        self._only, self._lone_envelope = only, lone_envelope
        self._bases = (former_base, project_after)
        self._project_in_path = project_after and re.compile(
            rf"{re.escape(project_after)}(/[0-9a-fA-F]{{32}})(?=/|$)"
        )

    @cached_property
    def _router(self) -> CompiledRouter:
        """The router. It is built at the first request, so that start-up does not wait for it."""
        by_path: dict[str, list[Route]] = {}
        for route in self.routes:
            by_path.setdefault(route.base + route.path or "/", []).append(route)
        router = CompiledRouter()
        for path, group in by_path.items():
            router.add_route(path, group)
        return router

    def current_path(self, path: str) -> str:
        former, present = self._bases
        if former and present and f"{path}/".startswith(f"{former}/"):
            return present + path.removeprefix(former)
        return path

    def split_project(self, path: str) -> tuple[str, str | None]:
        """Return the path without its project id, and that id."""
        if self._project_in_path and (match := self._project_in_path.match(path)):
            return path[: match.start(1)] + path[match.end(1) :], match[1][1:].lower()
        return path, None

    def find(self, path: str) -> tuple[Sequence[Route], dict[str, str]]:
        """Return the routes of a path, and the values of its fields."""
        found: Any = self._router.find(path.removesuffix("/") or "/")
        # For Nova, Cinder and Manila, a final slash means that an id is empty.
        lacks_id = self.versions and path.endswith("/") and path.count("/") > 2
        if found is None or lacks_id:
            raise NotFound(f"Skerry serves nothing at {self.prefix}{path}.")
        return found[0], {name: ids.as_stored(name, text) for name, text in found[2].items()}

    def admit(self, route: Route, caller: Caller) -> None:
        if self._needs_project and route.allow not in (ANYONE, SIGNED_IN) and not caller.project_id:
            raise Forbidden("This request needs a token that is scoped to a project.")
        route.allow.require(caller)

    def refuses_ignored_filters(self, route: Route, reply: object) -> bool:
        """A list does, unless its service says by version which parameters it refuses."""
        if self._only or route.method != "GET" or not route.base or route.path.endswith("}"):
            return False
        return isinstance(reply, dict) and any(isinstance(each, list) for each in reply.values())

    def refuse_unknown(
        self, route: Route, version: Version, parameters: Iterable[str], document: Any
    ) -> None:
        """Refuse the query parameters, and the keys beside the envelope, that are not allowed."""
        if only := route.only or (self._only if route.method == "GET" else None):
            only.refuse_others(parameters, version)
        if self._lone_envelope and isinstance(document, dict) and route.envelope in document:
            for key in document.keys() - {route.envelope}:
                raise Invalid(f"The body has the key '{key}' beside '{route.envelope}'.")


def by_method(routes: Sequence[Route], method: str, version: Version) -> list[Route]:
    wanted = "GET" if method == "HEAD" else method
    if not (matching := [route for route in routes if route.method == wanted]):
        allowed = ", ".join(sorted({route.method for route in routes}))
        raise MethodNotAllowed(f"This path takes {allowed}, not {method}.")
    if matching[0].action is None and not any(version in route.versions for route in matching):
        raise NotFound(f"This call is not part of API version {version}.")
    return matching


def by_body(routes: Sequence[Route], document: Any, version: Version) -> Route:
    """Pick among the routes of one path and method, by the action that the body names."""
    if routes[0].action is not None:
        if not isinstance(document, dict) or len(document) != 1:
            raise Invalid("The body must be an object with one key, which names the action.")
        routes = [route for route in routes if route.action in document]
        if not routes:
            raise Invalid(f"There is no such action: {next(iter(document))}.")
    for route in routes:
        if version in route.versions:
            return route
    raise NotFound(f"The action {routes[0].action} is not part of API version {version}.")
