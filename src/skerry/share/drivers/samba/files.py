"""smb.conf and the files that it includes, as lines that can be edited one at a time."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from skerry.core.errors import Refusal

_MAX_DEPTH = 100  # Samba's own limit.
# A comment ends with its line. Any other line goes on after a backslash.
_LINE = re.compile(r"[ \t]*[#;][^\n]*\n?|(?:[^\n]*\\[ \t\r]*\n)*[^\n]*\n?")
_HEADER = re.compile(r"\s*\[([^\]]*)\]")
_PARAMETER = re.compile(r"\s*([^#;=\s][^=]*)=(.*)", re.DOTALL)
_SYNONYMS = {
    "writeable": "readonly",
    "writable": "readonly",
    "writeok": "readonly",
    "public": "guestok",
    "allowhosts": "hostsallow",
    "denyhosts": "hostsdeny",
}


def fold(name: str) -> str:
    """Return a share's name as Samba compares it: without case, and with single spaces."""
    return re.sub(r"(?a)(\s)\s+", r"\1", name.lower())


def squeeze(name: str) -> str:
    """Return a parameter's name, or `global`, as Samba compares it: without case or spaces."""
    return "".join(name.lower().split())


@dataclass(frozen=True)
class Line:
    path: str
    start: int
    text: str
    section: str | None  # Folded. None for an `include` after which another section is open.
    parameter: str | None = None  # Squeezed, and one for all synonyms. None for a header.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def indent(self) -> str:
        return self.text.removesuffix(self.text.lstrip())


class ConfigFiles:
    """An edit changes nothing, but returns the new text of each file that it concerns."""

    def __init__(self, main: str, read: Callable[[str], Mapping[str, str]]) -> None:
        self._main, self._read = main, read
        self.texts: dict[str, str] = {}

    @property
    def paths(self) -> list[str]:
        """The main file, and those that it includes and that have any setting."""
        return list(dict.fromkeys([self._main, *(line.path for line in self._lines)]))

    def has_section(self, name: str) -> bool:
        return bool(self._lines_of(name))

    def includes_by_client(self, name: str) -> list[str]:
        """Return the files of a section whose names depend on the client. testparm skips them."""
        included = (line.text for line in self._lines_of(name) if line.parameter == "include")
        return [text.partition("=")[2].strip() for text in included if "%" in text]

    def with_section(self, name: str, parameters: Mapping[str, str]) -> dict[str, str]:
        text = self._text(self._main)
        lines = ["", f"[{name}]", *(f"   {key} = {value}" for key, value in parameters.items())]
        return {self._main: _inserted(text, len(text), lines)}

    def without_section(self, name: str) -> dict[str, str]:
        """Remove a section's headers and parameters. Comments and included files stay."""
        own = self._lines_of(name)
        headers = {line.path for line in own if line.parameter is None}
        edited = {path: self.texts[path] for path in headers}
        for line in sorted(set(own), key=lambda line: -line.start):
            if line.path in headers:
                before, after = edited[line.path][: line.start], edited[line.path][line.end :]
                if line.parameter is None:  # The empty line that set the section apart goes too.
                    before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
                edited[line.path] = before + after
        return edited

    def with_parameters(self, name: str, parameters: Mapping[str, str]) -> dict[str, str]:
        """Rewrite the line that sets each parameter, or else add one to the section's end.

        A line in an included file is overridden instead, since other sections may include it too.
        """
        if not (own := self._lines_of(name)):
            raise Refusal(f"The share [{name}] is in none of Samba's files.")
        path = [line.path for line in own if line.parameter is None][-1]
        last = [line for line in own if line.path == path][-1]
        indent = last.indent if last.parameter else "   "
        deciding = {line.parameter: line for line in own}
        added, rewritten = [], {}
        for key, value in parameters.items():
            written = f"{key} = {value}".rstrip()
            if (line := deciding.get(squeeze(key))) and line.path == path:
                rewritten[line] = line.indent + written + line.text[len(line.text.rstrip("\r\n")) :]
            else:
                added.append(indent + written)
        text = _inserted(self.texts[path], last.end, added)
        for line in sorted(rewritten, key=lambda line: -line.start):
            text = text[: line.start] + rewritten[line] + text[line.end :]
        return {path: text}

    def _lines_of(self, name: str) -> list[Line]:
        return [line for line in self._lines if line.section == fold(name)]

    @cached_property
    def _lines(self) -> list[Line]:
        """The headers and parameters of all the files, in the order in which Samba meets them."""
        section = "global"

        def scan(path: str, depth: int) -> Iterator[Line]:
            nonlocal section
            for found in _LINE.finditer(self._text(path)):
                if header := _HEADER.match(found[0]):
                    section = fold(header[1])
                    yield Line(path, found.start(), found[0], section)
                elif parameter := _PARAMETER.match(found[0]):
                    key, value, outer = squeeze(parameter[1]), parameter[2].strip(), section
                    if key == "include" and value.startswith("/") and depth < _MAX_DEPTH:
                        yield from scan(value, depth + 1)
                    within = section if section == outer else None
                    yield Line(path, found.start(), found[0], within, _SYNONYMS.get(key, key))

        return list(scan(self._main, 0))

    def _text(self, path: str) -> str:
        if path not in self.texts:
            self.texts[path] = self._read(path).get(path, "")
        return self.texts[path]


def _inserted(text: str, position: int, lines: list[str]) -> str:
    newline, before = _newline_of(text), text[:position]
    if lines and before and not before.endswith("\n"):
        before += newline
    return before + "".join(line + newline for line in lines) + text[position:]


def _newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
