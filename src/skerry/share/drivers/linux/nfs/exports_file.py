"""The syntax of /etc/exports, with the place of each word, so that an edit touches nothing else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from skerry.host.mounts import unescape

# A directory without clients is exported to everyone. So one that admits nobody is a comment.
_CLOSED = "#skerry-no-clients "
_TOKEN = re.compile(
    rf"""
      (?P<closed> ^{re.escape(_CLOSED)} )
    | (?P<comment> \#[^\n]* )
    | (?P<newline> \n )
    | (?P<word> (?: "[^"]*" | \\(?!\n) | [^\s"\\] )+ )
    | \\\n
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)


@dataclass(frozen=True)
class Client:
    name: str
    own_options: list[str]
    defaults: list[str]  # Those of the "-OPTIONS" before it.
    gap: int  # Where the word before it ends.
    start: int
    end: int  # The same as `start` for the "*" that a line without clients implies.

    @property
    def options(self) -> list[str]:
        return [*self.defaults, *self.own_options]


@dataclass
class Line:
    """One directory with its clients. It may go on over several lines of the file."""

    file: str
    directory: str
    written: str  # The directory as the file spells it.
    is_closed: bool
    start: int
    directory_end: int
    end: int  # Of its last word. A comment may follow.
    defaults: list[str] = field(default_factory=list)  # Those in force at its end.
    clients: list[Client] = field(default_factory=list)


@dataclass(frozen=True)
class Edit:
    file: str
    start: int
    end: int
    text: str


def parse(file: str, text: str) -> Iterator[Line]:
    words: list[re.Match[str]] = []
    closed_at = None
    for token in _TOKEN.finditer(text + "\n\n"):
        if token["word"]:
            words.append(token)
        elif token["closed"]:
            closed_at = token.start()
        elif token["newline"]:
            if words:
                yield _line(file, words, closed_at)
            words, closed_at = [], None


def closed_line(written: str, options: list[str]) -> str:
    """Return the text for an export that admits nobody, with the options for its next client."""
    return f"{_CLOSED}{written} -{','.join(options)}".removesuffix(" -")


def spell(directory: str) -> str:
    """Return a directory as one word."""
    escaped = re.sub(r'[\x00-\x1f"\\#]', lambda found: f"\\{ord(found[0]):03o}", directory)
    return f'"{escaped}"' if " " in escaped else escaped


def spell_client(name: str, options: list[str]) -> str:
    return f"{name}({','.join(options)})" if options else name


def set_options(line: Line, client: Client, options: list[str]) -> Edit:
    space = " " if client.start == client.end else ""
    return Edit(line.file, client.start, client.end, space + spell_client(client.name, options))


def insert_client(line: Line, name: str, options: list[str], before: Client | None) -> Edit:
    word = spell_client(name, options)
    if line.is_closed:
        return Edit(line.file, line.start, line.end, f"{line.written} {word}")
    if before and before.start != before.end:
        return Edit(line.file, before.start, before.start, f"{word} ")
    implied = " *" if line.clients[-1].start == line.clients[-1].end else ""
    return Edit(line.file, line.end, line.end, f" {word}{implied}")


def remove_clients(line: Line, removed: list[Client]) -> list[Edit]:
    """Remove some of a line's clients, but not all."""
    last_kept = max(each.end for each in line.clients if each not in removed)
    # Default options at the end of a line would export it to everyone, so they go too.
    tail = [Edit(line.file, last_kept, line.end, "")] if line.clients[-1] in removed else []
    inner = [Edit(line.file, each.gap, each.end, "") for each in removed if each.end < last_kept]
    return inner + tail


def remove_line(line: Line, text: str) -> Edit:
    """Remove a line with its end, but leave a comment that follows it."""
    rest = re.compile(r"[ \t\r]*\n?").match(text, line.end)
    end = rest.end() if rest else line.end
    is_whole = text[line.end : end].endswith("\n") or end == len(text)
    return Edit(line.file, text.rfind("\n", 0, line.start) + 1 if is_whole else line.start, end, "")


def apply(text: str, edits: list[Edit]) -> str:
    for edit in sorted(edits, key=lambda edit: -edit.start):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def _line(file: str, words: list[re.Match[str]], closed_at: int | None) -> Line:
    first, is_closed = words[0], closed_at is not None
    start = first.start() if closed_at is None else closed_at
    line = Line(file, _read(first[0]), first[0], is_closed, start, first.end(), first.end())
    awaits_client = True
    for word in words[1:]:
        text = _read(word[0])
        if awaits_client := text.startswith("-"):
            line.defaults = [*line.defaults, *_options(text[1:])]
        else:
            name, _, options = text.partition("(")
            own = _options(options.removesuffix(")"))
            line.clients.append(Client(name or "*", own, line.defaults, line.end, *word.span()))
        line.end = word.end()
    if awaits_client and not is_closed:
        line.clients.append(Client("*", [], line.defaults, line.end, line.end, line.end))
    return line


def _read(word: str) -> str:
    return unescape(word.replace('"', ""))


def _options(text: str) -> list[str]:
    return [each for each in text.split(",") if each]
