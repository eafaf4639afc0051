"""Running programs as root on another machine, through OpenSSH's client."""

import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from subprocess import CompletedProcess

from skerry.core.errors import DriverError, Refusal
from skerry.host import programs
from skerry.host.requirements import Program
from skerry.host.shell import Shell

REQUIREMENT = Program("ssh", "openssh-client")

_SSH_FAILED = 255
_RETRY_SECONDS = 5  # Calls that have queued behind a failed one do not each wait for a timeout.
_OPTIONS = (
    *("BatchMode=yes", "RequestTTY=no", "RemoteCommand=none", "LogLevel=ERROR"),
    *("ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no"),
    *("ConnectTimeout=15", "ServerAliveInterval=10", "ServerAliveCountMax=3"),
    # The socket's path is relative, because the state directory's may be too long for one.
    *("ControlMaster=auto", "ControlPath=./%C", "ControlPersist=30"),
)
_AS_ROOT = (
    'set -- env LC_ALL=C PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" "$@"; '
    '[ "$(id -u)" = 0 ] || set -- sudo -n "$@"; exec "$@"'
)
# ssh hands its command to a login shell as one string. So the command is always this, which reads
# the arguments from its input, up to an empty line. An argument with a newline comes escaped.
_STARTED = b"skerry-started\n"
_READ_ARGUMENTS = (
    'while IFS= read -r a || exit; [ "$a" ]; do case $a in '
    '%*) a=$(printf %bx "${a#?}"); a=${a%x};; *) a=${a#?};; esac; set -- "$@" "$a"; done; '
    f"""set -- sh -c 'echo {_STARTED.decode().strip()}; exec "$@"' sh "$@"; {_AS_ROOT}"""
)


class Unreachable(DriverError):
    """The machine did not answer, or did not let Skerry in."""


class SshShell(Shell):
    """One machine. All calls share one connection, which closes when it has been idle."""

    def __init__(self, host: str, config: str | None, directory: Path) -> None:
        # An ssh_config may put the name into a ProxyCommand, which a shell runs.
        if not re.fullmatch(r"\w[\w.@:-]*", host, re.ASCII):
            raise Refusal(f"'{host}' is not an SSH host name.")
        self.host = host
        self._config = ("-F", config) if config else ()
        self._directory = directory
        self._failure: tuple[float, str] | None = None

    @property
    def host_name(self) -> str:
        """The name or the address that the ssh_config gives for the host."""
        return self._settings["hostname"]

    def capture(
        self, command: Sequence[str], stdin: bytes, timeout: float
    ) -> CompletedProcess[bytes]:
        if self._failure and time.monotonic() < self._failure[0]:
            raise Unreachable(self._failure[1])
        done = self.run_client(self._ssh(), _arguments(command) + stdin, timeout)
        # A start-up file of the account may have printed something first.
        _, started, done.stdout = done.stdout.partition(_STARTED)
        if done.returncode == _SSH_FAILED or not started:
            raise self._unreachable(done)
        return done

    def output_of(self, *command: str, timeout: float) -> Iterator[bytes]:
        """Yield what a program there prints, as it does."""
        given = _arguments(command)
        chunks = programs.output_of(*self._ssh(), stdin=given, timeout=timeout, **self._place())
        printed = b""
        for chunk in chunks:
            _, started, rest = (printed := printed + chunk).partition(_STARTED)
            if started:
                yield rest
                yield from chunks
                return
        raise Unreachable(f"The file server {self.host} did not run {command[0]}.")

    def feed(self, chunks: Iterable[bytes], *command: str, timeout: float) -> None:
        """Give a program there its input, as that arrives."""
        given = chain([_arguments(command)], chunks)
        programs.feed(given, *self._ssh(), timeout=timeout, **self._place())

    def run_client(
        self, command: Sequence[str], stdin: bytes, timeout: float
    ) -> CompletedProcess[bytes]:
        """Run ssh, or a program that runs it."""
        return programs.capture(*command, stdin=stdin, timeout=timeout, **self._place())

    def rsync_options(self, directory: str) -> list[str]:
        """Return the options with which rsync reaches a directory of the machine as "host:./"."""
        inside = ["sh", "-c", 'cd "$1" && shift && exec rsync "$@"', "sh", directory]
        remote = shlex.join(["sh", "-c", _AS_ROOT, "sh", *inside])
        # rsync adds a host of its own, and would take some of ours for more than a name.
        client = shlex.join(["sh", "-c", f'shift; exec {self._client_text()} "$@"', "sh"])
        return [f"--rsh={client}", f"--rsync-path={remote}"]

    def disconnect(self) -> None:
        """Close the shared connection, once the commands that use it have ended."""
        self.run_client([*self._client(), "-O", "stop", "--", self.host], b"", 30)

    def _place(self) -> programs.Place:
        """Let ssh find the account's agent and the shared sockets."""
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        agent = {name: os.environ[name] for name in ("HOME", "SSH_AUTH_SOCK") if name in os.environ}
        return {"cwd": self._directory, "environment": agent}

    def _ssh(self) -> list[str]:
        return [*self._client(), "--", self.host, shlex.join(["sh", "-c", _READ_ARGUMENTS, "sh"])]

    def _client(self) -> list[str]:
        options = list(_OPTIONS)
        if self._settings["stricthostkeychecking"] == "false":  # A changed key is never accepted.
            options.append("StrictHostKeyChecking=accept-new")
        return ["ssh", *self._config, *(f"-o{option}" for option in options)]

    def _client_text(self) -> str:
        return shlex.join([*self._client(), "--", self.host])

    @cached_property
    def _settings(self) -> dict[str, str]:
        done = self.run_client(["ssh", *self._config, "-G", "--", self.host], b"", 30)
        if done.returncode:
            raise self._unreachable(done)
        lines = os.fsdecode(done.stdout).splitlines()
        return {key: value for key, _, value in (line.partition(" ") for line in lines)}

    def _unreachable(self, done: CompletedProcess[bytes]) -> Unreachable:
        said = done.stderr.decode(errors="replace")
        reason = programs.gist(said) if said.strip() else "the connection was lost."
        text = f"The file server {self.host} cannot be reached as root over SSH: {reason}"
        if "Host key verification failed" in said:
            ssh = shlex.join(["ssh", *self._config, self.host])
            text += f" Check its key once with `{ssh} true`, as the user who runs Skerry."
        self._failure = (time.monotonic() + _RETRY_SECONDS, text)
        return Unreachable(text)


def _arguments(command: Sequence[str]) -> bytes:
    return os.fsencode("".join(map(_line_for, command)) + "\n")


def _line_for(argument: str) -> str:
    if "\n" not in argument:
        return f"={argument}\n"
    return "%" + argument.replace("\\", "\\\\").replace("\n", "\\n") + "\n"
