"""Ganesha's configuration files. An edit changes one EXPORT block, and no other byte."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import psutil

from skerry.core.errors import DriverError
from skerry.host import processes
from skerry.share.drivers.btrfs.nfs.syntax import BadSyntax, Block, Directive, parse, unsigned

# The release kept a copy of each file beside it, where `%dir` made Ganesha load that too.
OLD_COPY = ".before-skerry"

_DEFAULT = "/etc/ganesha/ganesha.conf"


class Configuration:
    """A main file and all that it includes, for a Ganesha with that `root` and `cwd`."""

    def __init__(self, main: Path, root: Path = Path("/"), cwd: Path | None = None) -> None:
        self.texts: dict[Path, str] = {}  # By the path at which Skerry reaches each file.
        self.top = Block("")
        self.root = root
        self.old_copies: list[Path] = []  # Those that a `%dir` finds. They are not read.
        self._cwd = cwd or main.parent
        self._base = main.parent if main.is_absolute() else self._cwd
        self._names: set[str] = set()
        self.main = self._read(str(self._cwd / main), self.top)

    @classmethod
    def of(cls, process: psutil.Process) -> "Configuration":
        """Read the files that a running Ganesha would reload."""
        main = Path(processes.option(process, "-f") or _DEFAULT)
        return cls(main, processes.root(process), Path(process.cwd()))

    def exports(self) -> dict[int, Block]:
        """Return exports by id. Of two with one id, this has the first."""
        found: dict[int, Block] = {}
        for export in self.top.blocks("EXPORT"):
            if (export_id := id_of(export)) is not None:
                found.setdefault(export_id, export)
        return found

    def candidates(self) -> list[Block]:
        """Return every export that may be in force.

        Of two with one id, that may be the second, if Ganesha found the first faulty.
        """
        found: dict[object, Block] = {}
        for each in self.top.blocks("EXPORT"):
            found.setdefault((id_of(each), each.value("Path"), each.value("Pseudo")), each)
        return list(found.values())

    def export(self, export_id: int) -> Block | None:
        """Return the export with an id. Refuse two, since a reload might take the other."""
        found = [each for each in self.top.blocks("EXPORT") if id_of(each) == export_id]
        if len(found) > 1:
            raise DriverError(
                f"Ganesha's configuration has Export_Id {export_id} more than once: "
                f"{', '.join(map(self._where, found))}. Remove all but one."
            )
        return found[0] if found else None

    def inherited(self, export: Block, key: str) -> list[str]:
        """Return the values of an export's parameter, or else those in EXPORT_DEFAULTS."""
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
        """Return one file from which Ganesha starts with the same exports."""
        exports = self.top.blocks("EXPORT")
        unused = set(map(id, exports)) - set(map(id, self.candidates()))
        return "".join(f"{each.render()}\n" for each in self.top.children if id(each) not in unused)

    def name_of(self, file: Path) -> Path:
        """Return the path at which Ganesha sees a file."""
        return "/" / file.relative_to(self.root)

    def _where(self, block: Block) -> str:
        assert block.file
        line = _line(self.texts[block.file], block.span[0])
        return f"line {line} of {self.name_of(block.file)}"

    def _read(self, name: str, into: Block) -> Path:
        if name in self._names:
            raise DriverError(f"Ganesha's configuration includes {name} more than once.")
        self._names.add(name)
        try:
            file = self._locate(name)
            text = self.texts[file] = file.read_bytes().decode(errors="surrogateescape")
        except OSError as error:
            raise DriverError(f"Ganesha's {name} cannot be read: {error.strerror}.") from None
        try:
            parse(text, file, into, self._follow)
        except BadSyntax as error:
            raise DriverError(
                f"Skerry cannot read line {_line(text, error.position)} of Ganesha's "
                f"configuration {name}: {error}."
            ) from None
        return file

    def _follow(self, directive: Directive, into: Block) -> None:
        """Read the files of a directive. Names are always relative to the main file."""
        for path in self._files_in(directive.path) if directive.name == "dir" else [directive.path]:
            self._read(os.path.join(self._base, path), into)  # noqa: PTH118

    def _files_in(self, named: str) -> Iterator[str]:
        """Yield the files of a `%dir`, in the way in which Ganesha finds them.

        It lists from its working directory, skips links, and reads the last file first.
        """
        directory, pattern = os.path.split(named.rstrip("/"))
        if "*" not in pattern:
            directory, pattern = named.rstrip("/"), "*"
        try:
            with os.scandir(self._locate(self._cwd / directory)) as listing:
                found = [each for each in listing if each.is_file(follow_symlinks=False)]
        except OSError as error:
            raise DriverError(
                f"Ganesha's %dir {self._cwd / directory} cannot be read: {error.strerror}."
            ) from None
        for each in (each for each in reversed(found) if fnmatchcase(each.name, pattern)):
            if each.name.endswith(OLD_COPY):
                self.old_copies.append(Path(each.path))
            else:
                yield f"{directory}/{each.name}"

    def _locate(self, path: str | Path) -> Path:
        return self.root / processes.resolve(self.root, Path(path)).relative_to("/")


def id_of(export: Block) -> int | None:
    """Return an export's id, or None if Ganesha would refuse that."""
    if terms := export.terms("Export_Id"):
        return unsigned(terms[-1], 16)
    return None if export.raw("Export_Id") is None else 1  # Ganesha reads an empty id as 1.


def directory_of(export: Block) -> Path | None:
    """Return an export's directory, or None for the root of Ganesha's pseudo file system."""
    path, fsal = export.value("Path") or "", export.block("FSAL").value("Name") or ""
    return Path(path) if path.startswith("/") and fsal.upper() != "PSEUDO" else None


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
