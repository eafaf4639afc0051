"""Ganesha's configuration files. An edit changes one EXPORT block, and no other byte."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from skerry.core.errors import DriverError

_QUOTED = r""""(?:\\.|[^"\\])*"|'[^']*'"""
_TOKEN = re.compile(
    rf"""
      (?P<blank> \s+ | \#[^\n]* | ; )
    | %(?P<directive> \w+ ) [ \t]+ (?P<argument> {_QUOTED} | \S+ )
    | (?P<open> [\w.-]+ ) (?: \s | \#[^\n]*\n )* \{{
    | (?P<close> \}} )
    | (?P<key> [\w.-]+ ) \s* = (?P<value> (?: {_QUOTED} | \#[^\n]*\n | [^;"'\#] )* ) ;
    """,
    re.VERBOSE,
)
_MAX_INCLUDE_DEPTH = 16
_EXPORT_START, _EXPORT_END = "EXPORT {\n", "\n}"  # As `Block.render` writes one.


@dataclass
class Block:
    name: str
    parameters: dict[str, str] = field(default_factory=dict)  # Values are as they were written.
    children: list["Block"] = field(default_factory=list)
    file: Path | None = None
    span: tuple[int, int] = (0, 0)

    def raw(self, key: str) -> str | None:
        """Ganesha ignores the case of names."""
        return next((v for k, v in self.parameters.items() if k.lower() == key.lower()), None)

    def values(self, key: str) -> list[str]:
        return [unquote(each) for each in re.findall(rf"{_QUOTED}|[^,\s]+", self.raw(key) or "")]

    def value(self, key: str) -> str | None:
        return next(iter(self.values(key)), None)

    def without(self, *keys: str) -> dict[str, str]:
        return {k: v for k, v in self.parameters.items() if k.lower() not in map(str.lower, keys)}

    def blocks(self, name: str) -> list["Block"]:
        return [child for child in self.children if child.name.lower() == name.lower()]

    def block(self, name: str) -> "Block":
        return next(iter(self.blocks(name)), Block(name))

    def render(self, indent: str = "") -> str:
        lines = [f"{indent}  {key} = {value};" for key, value in self.parameters.items()]
        lines += [child.render(indent + "  ") for child in self.children]
        return "\n".join([f"{indent}{self.name} {{", *lines, f"{indent}}}"])


class Configuration:
    """A main file and all that it includes, as seen from `root`."""

    def __init__(self, main: Path, root: Path = Path("/")) -> None:
        self.texts: dict[Path, str] = {}
        self.top = Block("")
        self._root = root
        self.main = self._read(main, self.top, depth=0)

    def export(self, export_id: int) -> Block | None:
        exports = self.top.blocks("EXPORT")
        return next((each for each in exports if id_of(each) == export_id), None)

    def inherited(self, export: Block, key: str) -> list[str]:
        return export.values(key) or self.top.block("EXPORT_DEFAULTS").values(key)

    def edited(self, export_id: int, new: Block | None) -> tuple[Path, str]:
        """Return the one file that changes, and its text, with an export set or removed."""
        old, rendered = self.export(export_id), new.render() if new else ""
        if old is None or old.file is None:
            text = self.texts[self.main]
            return self.main, text.rstrip("\n") + f"\n{rendered}\n" if new else text
        text, (start, end) = self.texts[old.file], old.span
        rest = text[end:] if new else text[end:].removeprefix("\n")
        return old.file, text[:start] + rendered + rest

    def flattened(self) -> str:
        return "".join(f"{block.render()}\n" for block in self.top.children)

    def _read(self, path: Path, into: Block, depth: int) -> Path:
        file = self._locate(path)
        if depth > _MAX_INCLUDE_DEPTH:
            raise DriverError(f"Ganesha's configuration {path} includes itself.")
        try:
            text = self.texts[file] = file.read_bytes().decode(errors="surrogateescape")
        except OSError as error:
            raise DriverError(f"Ganesha's {path} cannot be read: {error.strerror}.") from None
        stack, position = [into], 0
        while position < len(text):
            if len(stack) == 1 and (export := _export_at(text, position, file)):
                into.children.append(export)
                position = export.span[1]
                continue
            if (token := _TOKEN.match(text, position)) is None:
                line = text.count("\n", 0, position) + 1
                raise DriverError(
                    f"Skerry cannot read line {line} of Ganesha's configuration {path}."
                )
            position = token.end()
            _take(token, stack, file)
            if token["directive"]:
                named = path.parent / unquote(token["argument"])
                for included in self._included(token["directive"], named):
                    self._read(included, stack[-1], depth + 1)
        return file

    def _included(self, directive: str, named: Path) -> list[Path]:
        if directive == "include":
            return [named]
        if directive == "dir":
            return [named / each.name for each in sorted(self._locate(named).iterdir())]
        raise DriverError(f"Ganesha's configuration uses %{directive}, which Skerry cannot edit.")

    def _locate(self, path: Path) -> Path:
        """Follow links by hand, since an absolute one would lead out of `root`."""
        file = self._root / path.relative_to("/")
        return self._locate(path.parent / file.readlink()) if file.is_symlink() else file


def id_of(export: Block) -> int:
    written = export.raw("Export_Id") or ""
    return int(written if written.isdecimal() else export.value("Export_Id") or 1)


def quote(text: object) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", str(text)) + '"'


def unquote(text: str) -> str:
    if text.startswith('"'):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text.strip("'")


def _take(token: re.Match[str], stack: list[Block], file: Path | None) -> None:
    """Add a token to the blocks that are open."""
    if token["open"]:
        stack.append(Block(token["open"], file=file, span=token.span()))
        stack[-2].children.append(stack[-1])
    elif token["close"] and len(stack) > 1:
        block = stack.pop()
        block.span = (block.span[0], token.end())
    elif token["key"]:
        value = re.sub(rf"({_QUOTED})|#[^\n]*\n", lambda m: m[1] or " ", token["value"])
        stack[-1].parameters[token["key"]] = value.strip()


def _export_at(text: str, start: int, file: Path) -> Block | None:
    """A change rereads the whole file, so an export is parsed only when its own text is new."""
    if not text.startswith(_EXPORT_START, start) or (end := text.find(_EXPORT_END, start)) < 0:
        return None
    end += len(_EXPORT_END)
    known = _whole_block(text[start:end])
    return known and Block(known.name, known.parameters, known.children, file, (start, end))


@lru_cache(maxsize=8192)
def _whole_block(text: str) -> Block | None:
    """Return None unless the text is exactly one block, which includes no other file."""
    top, position = Block(""), 0
    stack = [top]
    while (token := _TOKEN.match(text, position)) and not token["directive"]:
        _take(token, stack, None)
        position = token.end()
        if len(stack) == 1:
            return top.children[0] if position == len(text) else None
    return None
