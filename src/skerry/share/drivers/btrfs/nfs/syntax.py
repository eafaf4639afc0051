"""The text of one Ganesha configuration file, read as the scanner of Ganesha 4 to 6 reads it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skerry.core.errors import DriverError

_BLANK = r"(?:[ \t\r\f\n]|\#[^\n]*\n)*+"  # A comment must end in a line break.
_QUOTED = r""""(?:\\"|[^"])*"|'[^']*'"""  # Even after two backslashes, a quote does not end it.
_CHARACTER = "[a-zA-Z0-9._-]"
_NUMBER = "(?:0[xX][0-9a-fA-F]+|0[0-7]*|[1-9][0-9]*)"
_IPV4, _GROUP = r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}", "[0-9a-fA-F]{1,4}"
_LAST_GROUPS = f"(?:{_GROUP}:{_GROUP}|{_IPV4})"
_IPV6_ENDS = (*(f"(?:{_GROUP}:){{{n}}}{_LAST_GROUPS}" for n in range(5, -1, -1)), _GROUP, "")
_IPV6 = f"(?:{_GROUP}:){{6}}{_LAST_GROUPS}" + "".join(
    f"|(?:(?:{_GROUP}:){{0,{n - 1}}}{_GROUP})?::{end}" if n else f"|::{end}"
    for n, end in enumerate(_IPV6_ENDS)
)
# The longest word wins, and of two as long, the kind that comes first.
_WORD = re.compile(
    rf"""
      (?P<sign> [-~] )
    | (?P<number> {_NUMBER} )
    | (?P<everyone> \* | 0\.0\.0\.0 )
    | (?P<address> (?: {_IPV4} | {_IPV6} ) (?: /[1-9][0-9]? )? )
    | (?P<word> 9[pP] | {_NUMBER}\.{_NUMBER} | @[a-zA-Z_]{_CHARACTER}* | [a-zA-Z_?]{_CHARACTER}*
        | /(?:{_CHARACTER}+/?)? | /?{_CHARACTER}+(?:/{_CHARACTER}+)+/?
        | (?: {_CHARACTER}* (?: \[!?{_CHARACTER}+\] | [*?] ) )+ {_CHARACTER}* )
    """,
    re.VERBOSE,
)
_PIECE = re.compile(rf"""{_BLANK}(?:({_QUOTED})|([,=])|([^ \t\r\f\n\#"',=]+)|\Z)""")
_TOKEN = re.compile(
    rf"""
      %include {_BLANK} (?P<q>"?) (?P<include> /?{_CHARACTER}+(?:/{_CHARACTER}+)* ) (?P=q)
    | %dir {_BLANK} (?P<r>"?) (?P<dir> /?{_CHARACTER}+(?:/[a-zA-Z0-9._*-]+)*/? ) (?P=r)
    | (?P<close> \}} )
    | (?P<name> [a-zA-Z_][a-zA-Z0-9_-]* ) {_BLANK}
      (?: (?P<open> \{{ ) | = (?P<value> (?: (?>{_QUOTED}) | \#[^\n]*\n | [^;"'\#{{}}] )*+ ) ; )
    """,
    re.VERBOSE,
)
_SKIP = re.compile(_BLANK)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_EXPORT_START, _EXPORT_END = "EXPORT {\n", "\n}"  # As `Block.render` writes one.


class Term(NamedTuple):
    """One item of a parameter's list."""

    kind: str  # "number", "everyone", "address", "quoted" or "word".
    text: str  # Without its quotes, and with its sign.


@dataclass
class Block:
    name: str
    parameters: dict[str, str] = field(default_factory=dict)  # Values are as they were written.
    children: list["Block"] = field(default_factory=list)
    file: Path | None = None
    span: tuple[int, int] = (0, 0)
    earlier: list[tuple[str, str]] = field(default_factory=list)  # Parameters that were set again.

    def raw(self, key: str) -> str | None:
        """Return a parameter's value as it was written. Like Ganesha, ignore the case of names."""
        return next((v for k, v in self.parameters.items() if k.lower() == key.lower()), None)

    def terms(self, key: str) -> list[Term]:
        """Return the items of every statement that sets a parameter."""
        written = [value for name, value in self.earlier if name.lower() == key.lower()]
        return [term for each in (*written, self.raw(key) or "") for term in terms_of(each)]

    def values(self, key: str) -> list[str]:
        return [term.text for term in self.terms(key)]

    def value(self, key: str) -> str | None:
        return next(reversed(self.values(key)), None)

    def without(self, *keys: str) -> dict[str, str]:
        return {k: v for k, v in self.parameters.items() if k.lower() not in map(str.lower, keys)}

    def blocks(self, name: str) -> list["Block"]:
        return [child for child in self.children if child.name.lower() == name.lower()]

    def block(self, name: str) -> "Block":
        return next(iter(self.blocks(name)), Block(name))

    def render(self, indent: str = "") -> str:
        statements = (*self.earlier, *self.parameters.items())
        lines = [f"{indent}  {key} = {value};" for key, value in statements]
        lines += [child.render(indent + "  ") for child in self.children]
        return "\n".join([f"{indent}{self.name} {{", *lines, f"{indent}}}"])


class Directive(NamedTuple):
    name: str  # "include" or "dir".
    path: str


class BadSyntax(DriverError):
    """The message says what is wrong at `position` in a text."""

    def __init__(self, reason: str, position: int = 0) -> None:
        super().__init__(reason)
        self.position = position


def parse(
    text: str, file: Path | None, into: Block, follow: Callable[[Directive, Block], None]
) -> None:
    """Add what a file holds to a block. `follow` does the same for the files of a directive."""
    stack, position = [into], 0
    while (position := _skip(text, position)) < len(text):
        if file and len(stack) == 1 and (export := _export_at(text, position, file)):
            into.children.append(export)
            position = export.span[1]
            continue
        token, block = _token(text, position), stack[-1]
        if token["close"]:
            if block is into:
                raise BadSyntax("this '}' closes no block", position)
            stack.pop().span = (block.span[0], token.end())
        elif token["open"]:
            stack.append(Block(token["name"], file=file, span=token.span()))
            block.children.append(stack[-1])
        elif name := token["name"]:
            for same in [key for key in block.parameters if key.lower() == name.lower()]:
                block.earlier.append((same, block.parameters.pop(same)))
            block.parameters[name] = _value(token)
        else:
            kind = "include" if token["include"] else "dir"
            follow(Directive(kind, token[kind]), block)
        position = token.end()
    if (block := stack[-1]) is not into:
        raise BadSyntax(f"the block {block.name} is not closed in this file", block.span[0])


@lru_cache(maxsize=16384)
def terms_of(value: str) -> tuple[Term, ...]:
    """Return the items of a list. Ganesha ignores a list that is malformed, so that has none."""
    words = list(_words(value))
    items: list[list[Term]] = [[]]
    for word in words:
        if word.kind == ",":
            items.append([])
        else:
            items[-1].append(word)
    found = []
    for item in items if items[0] else items[1:]:
        match item:
            case [Term("sign", sign), Term("number", digits)]:
                found.append(Term("number", sign + digits))
            case [term] if term.kind not in ("sign", "="):
                found.append(term)
            case _:
                return ()
    return tuple(found)


def unsigned(term: Term, bits: int) -> int | None:
    """Return the value of a number, or None if Ganesha refuses it for a field of that width."""
    if term.kind != "number" or term.text.startswith("-"):
        return None
    digits, largest = term.text.removeprefix("~").lower(), (1 << bits) - 1
    base = 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10
    if (base == 10 and len(digits) > bits) or (number := int(digits, base)) > largest:
        return None
    return largest - number if term.text.startswith("~") else number


def quote(text: object) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", str(text)) + '"'


def _skip(text: str, position: int) -> int:
    blank = _SKIP.match(text, position)
    return blank.end() if blank else position


def _token(text: str, position: int) -> re.Match[str]:
    if token := _TOKEN.match(text, position):
        return token
    if text.startswith("%url", position):
        raise BadSyntax("%url names an object in Ceph, which Skerry cannot edit", position)
    if text.startswith("#", position):
        raise BadSyntax("Ganesha needs a line break after the last comment", position)
    if text.startswith("\ufeff", position):
        raise BadSyntax("Ganesha takes no byte order mark", position)
    found = text[position : position + 40].partition("\n")[0].strip()
    raise BadSyntax(f"{found!a} is no block, directive or 'NAME = VALUE;'", position)


def _value(token: re.Match[str]) -> str:
    value = re.sub(rf"({_QUOTED})|#[^\n]*\n", lambda found: found[1] or " ", token["value"])
    try:
        terms_of(value := value.strip(" \t\r\f\n"))
    except BadSyntax as error:
        raise BadSyntax(str(error), token.start()) from None
    return value


def _words(value: str) -> Iterator[Term]:
    for quoted, mark, run in _PIECE.findall(value):
        if quoted.startswith('"'):
            yield Term("quoted", _unescape(quoted))
        elif quoted:
            yield Term("quoted", quoted[1:-1])
        elif mark:
            yield Term(mark, mark)
        while run:
            starts = (_WORD.fullmatch(run, 0, length) for length in range(len(run), 0, -1))
            if (word := next(filter(None, starts), None)) is None:
                raise BadSyntax(f"Ganesha takes {run[0]!a} only inside quotes")
            yield Term(str(word.lastgroup), word[0])
            run = run[word.end() :]


def _unescape(quoted: str) -> str:
    return re.sub(r'(?s)\\(.)|"\Z', lambda m: _ESCAPES.get(m[1], m[1]) or "", quoted[1:])


def _export_at(text: str, start: int, file: Path) -> Block | None:
    """Return the export that starts here, from a cache, or None if it must be parsed in place.

    Every change reads the whole file again, so an export is parsed only when its own text is new.
    """
    if not text.startswith(_EXPORT_START, start) or (end := text.find(_EXPORT_END, start)) < 0:
        return None
    end += len(_EXPORT_END)
    parsed = _single_block(text[start:end])
    return parsed and replace(parsed, file=file, span=(start, end))


@lru_cache(maxsize=8192)
def _single_block(text: str) -> Block | None:
    """Return None unless the text is exactly one block, whatever may follow it."""
    top, directives = Block(""), []
    try:
        parse(text, None, top, lambda directive, _: directives.append(directive))
    except BadSyntax:
        return None
    is_single = top.children[0].span[1] == len(text) and '\\"' not in text
    return top.children[0] if is_single and not directives else None
