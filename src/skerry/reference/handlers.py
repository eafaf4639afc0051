"""What a handler takes and gives beyond its route's declaration, read from its source.

The reading follows calls within the API modules, and those that hand the body on. It knows the
value of an expression that is only a look-up among constants, and runs no handler.
"""

import ast
import inspect
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from skerry.http import bodies
from skerry.http.call import Reply
from skerry.http.filters import Filter
from skerry.http.listing import Listing
from skerry.http.microversions import VersionRange

Scope = dict[str, Any]

_API = re.compile(r"[._](api|views|routes)([._]|$)")  # The modules that parse and render.
_READS_QUERY = re.compile(r"(\w+\.)?query\.(text|flag|number|every|values\.get|matching)")


@dataclass
class HandlerFacts:
    parameters: dict[str, VersionRange | None] = field(default_factory=dict)
    listings: list[Listing[Any]] = field(default_factory=list)
    parts: dict[str | None, Any] = field(default_factory=dict)  # Of the body: types, by key.
    statuses: set[int] = field(default_factory=set)  # Those that a `Reply` names.
    refuses: bool = False  # It ends by raising, whatever it is given.


def read(handler: Callable[..., Any]) -> HandlerFacts:
    definition = _definition(handler)
    returns = any(isinstance(node, ast.Return) for node in ast.walk(definition))
    facts = HandlerFacts(refuses=isinstance(definition.body[-1], ast.Raise) and not returns)
    _Reader(facts, handler, {}).read()
    return facts


class _Reader(ast.NodeVisitor):
    def __init__(self, facts: HandlerFacts, function: Callable[..., Any], arguments: Scope) -> None:
        self._habits, self._function = facts, function
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        self._scope = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
        for name in function.__code__.co_varnames:
            self._bind(name, arguments.get(name))

    def read(self) -> None:
        for statement in _definition(self._function).body:
            self.visit(statement)
        if self._function.__annotations__.get("return") == dict[str, Filter]:
            for each in ast.walk(statement):
                if isinstance(each, ast.Dict):
                    self._note_parameters([key for key in each.keys if key])

    def visit_Assign(self, node: ast.Assign) -> None:
        self.visit(node.value)
        self._bind(ast.unparse(node.targets[0]), self._value(node.value))

    def visit_For(self, node: ast.For) -> None:
        self._repeat(node, node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> None:
        self._repeat(node, node.generators[0])

    def visit_DictComp(self, node: ast.DictComp) -> None:
        self._repeat(node, node.generators[0])

    def visit_If(self, node: ast.If) -> None:
        is_never = self._value(node.test) is False
        for each in node.orelse if is_never else ast.iter_child_nodes(node):
            self.visit(each)

    def visit_Compare(self, node: ast.Compare) -> None:
        if ast.unparse(node.comparators[0]).endswith("query.values"):
            self._note_parameters([node.left])
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        spelling, called = ast.unparse(node.func), self._value(node.func)
        owner = getattr(called, "__self__", None)
        if match := _READS_QUERY.fullmatch(spelling):
            names = node.args[1:] if match[2] == "matching" else node.args[:1]
            self._note_parameters(names, node.keywords)
        elif spelling == "call.scope":
            self._habits.parameters["all_tenants"] = None
        elif isinstance(owner, Listing):
            self._habits.listings.append(owner)
        elif called is replace and isinstance(original := self._value(node.args[0]), Listing):
            self._habits.listings.append(original)
        elif called in (bodies.convert, bodies.convert_or_422):
            self._note_part(*node.args)
        elif called is Reply:
            self._note_statuses(node)
        elif inspect.isfunction(called) or inspect.ismethod(called):
            is_own, is_api = called.__module__.startswith("skerry."), _API.search(called.__module__)
            if is_own and (is_api or "body" in map(ast.unparse, node.args)):
                self._follow(called, node)

    def _repeat(self, node: ast.AST, loop: ast.For | ast.comprehension) -> None:
        items = self._choices(loop.iter)[0]
        for item in items if isinstance(items, tuple) else [None]:
            if isinstance(loop.target, ast.Tuple) and item:
                for target, value in zip(loop.target.elts, item, strict=False):
                    self._bind(ast.unparse(target), value)
            else:
                self._bind(ast.unparse(loop.target), item)
            self.generic_visit(node)

    def _note_parameters(
        self, names: Sequence[ast.expr], keywords: Sequence[ast.keyword] = ()
    ) -> None:
        ends = {k.arg: self._value(k.value) for k in keywords if k.arg in ("since", "until")}
        for node in names:
            found = self._value(node.value if isinstance(node, ast.Starred) else node)
            for name in found if isinstance(found, list | tuple) else [found]:
                if isinstance(name, str):
                    self._habits.parameters[name] = VersionRange(**ends) if ends else None

    def _note_part(self, document: ast.expr, kind: ast.expr, key: ast.expr | None = None) -> None:
        name = self._choices(key)[-1] if key else None
        if (name or not key) and (known := self._value(kind)):
            self._habits.parts.setdefault(name, known)

    def _note_statuses(self, reply: ast.Call) -> None:
        for status in (*reply.args[1:2], *(k.value for k in reply.keywords if k.arg == "status")):
            self._habits.statuses.update(self._choices(status))

    def _follow(self, called: Any, node: ast.Call) -> None:
        function = inspect.unwrap(getattr(called, "__func__", called))
        given = [called.__self__] if inspect.ismethod(called) else []
        given += map(self._value, node.args)
        arguments = dict(zip(inspect.signature(function).parameters, given, strict=False))
        arguments |= {each.arg: self._value(each.value) for each in node.keywords if each.arg}
        if function is not self._function and function.__name__ != "<lambda>":
            _Reader(self._habits, function, arguments).read()

    def _bind(self, name: str, value: object) -> None:
        self._scope[name] = value
        if value is None:
            del self._scope[name]

    def _choices(self, node: ast.expr) -> list[Any]:
        branches = (node.body, node.orelse) if isinstance(node, ast.IfExp) else (node,)
        return list(map(self._value, branches))

    def _value(self, node: ast.expr) -> Any:
        """Return None for what depends on the request."""
        if not any(isinstance(each, ast.Call | ast.Starred) for each in ast.walk(node)):
            with suppress(AttributeError, LookupError, NameError, TypeError):
                return eval(compile(ast.Expression(node), "handler", "eval"), self._scope)
        return None


def _definition(function: Callable[..., Any]) -> ast.FunctionDef:
    return _definitions(function.__code__.co_filename)[function.__code__.co_firstlineno]


@cache
def _definitions(file: str) -> dict[int, ast.FunctionDef]:
    """Return a file's functions by their first line, which is that of a decorator if any."""
    nodes = ast.walk(ast.parse(Path(file).read_text()))
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    return {min([f.lineno, *(each.lineno for each in f.decorator_list)]): f for f in functions}
