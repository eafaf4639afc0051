"""Running programs and editing files somewhere else: on another machine, or in a namespace.

Text is decoded as file names are, so every byte of a file that is read and written again stays.
"""

import base64
import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from pathlib import Path
from subprocess import CompletedProcess
from urllib.parse import quote

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.programs import Argument

_READ = """
for file; do
  [ -f "$file" ] || continue
  printf '%s\\0' "$file"; base64 <"$file" || exit; printf '\\0'
done
"""
# The first checksum finds a stream that was cut off, and the second an edit by someone else.
_REPLACE = """
file=$(realpath -m -- "$1"); new=$file.skerry-new
trap 'rm -f -- "$new"' EXIT
mkdir -p -- "${file%/*}"
umask 022
[ ! -e "$file" ] || cp --attributes-only --preserve=all -- "$file" "$new"
cat >"$new"
[ "$(sha256sum <"$new")" = "$2  -" ]
if [ "$({ [ ! -e "$file" ] || cat -- "$file"; } | sha256sum)" != "$3  -" ]; then
  echo "$1 was edited by someone else at the same moment" >&2; exit 1
fi
sync -- "$new"; mv -f -- "$new" "$file"; sync -- "${file%/*}"
"""


class Shell(ABC):
    """A place where programs run as root. It needs a POSIX shell and coreutils."""

    @abstractmethod
    def capture(
        self, command: Sequence[str], stdin: bytes, timeout: float
    ) -> CompletedProcess[bytes]:
        """Run a program there. Raise only if its status is not known."""

    def run(
        self,
        *command: Argument,
        stdin: str = "",
        timeout: float = 60,
        accept: Container[int] = (0,),
        name: str | None = None,
    ) -> str:
        """Return a program's output, or raise `DriverError` with its error message."""
        done = self.capture([str(each) for each in command], os.fsencode(stdin), timeout)
        if done.returncode not in accept:
            reason = programs.gist((done.stderr or done.stdout).decode(errors="replace"))
            raise DriverError(f"{name or command[0]} failed: {reason}")
        return os.fsdecode(done.stdout)

    def script(
        self, name: str, script: str, *arguments: Argument, stdin: str = "", timeout: float = 60
    ) -> str:
        """Run a constant script, up to its first failure. An error begins "`name` failed"."""
        return self.run(
            "sh", "-ec", script, "sh", *arguments, stdin=stdin, timeout=timeout, name=name
        )

    def read_files(self, *paths: str) -> dict[str, str]:
        """Return the text of those of the files that exist."""
        fields = self.script("Reading a file", _READ, *paths).split("\0")
        return {
            path: os.fsdecode(base64.b64decode(text))
            for path, text in zip(fields[:-1:2], fields[1::2], strict=True)
        }


class LocalShell(Shell):
    """This machine, behind a command prefix that enters namespaces."""

    def __init__(self, prefix: Sequence[Argument]) -> None:
        self._prefix = prefix

    @classmethod
    def of_process(cls, pid: int) -> "LocalShell":
        """Run programs where they see the files, the network and the processes that one sees."""
        return cls(["nsenter", f"--target={pid}", "--mount", "--net", "--pid", "--root", "--wd"])

    def capture(
        self, command: Sequence[str], stdin: bytes, timeout: float
    ) -> CompletedProcess[bytes]:
        return programs.capture(*self._prefix, *command, stdin=stdin, timeout=timeout)


class Editor:
    """Replaces an administrator's files. Each is first copied, once, to a directory of Skerry's."""

    def __init__(self, shell: Shell, originals: Path) -> None:
        self._shell = shell
        self._originals = originals

    def replace(self, path: str, old: str, new: str) -> None:
        """Give a file new text in one step, if it still has `old`. An absent file has ""."""
        if old == new:
            return
        if old and not (copy := self._originals / quote(os.fsencode(path), safe="")).exists():
            files.write(copy, os.fsencode(old))
        sums = (hashlib.sha256(os.fsencode(text)).hexdigest() for text in (new, old))
        self._shell.script(f"Writing {path}", _REPLACE, path, *sums, stdin=new)


def printable(text: str) -> str:
    """Return text from a shell in a form that can be stored and shown, even if it is not UTF-8."""
    return os.fsencode(text).decode(errors="backslashreplace")
