"""Supervising some of a program's system calls, as seccomp_unotify(2) describes.

The kernel holds each such call until the supervisor lets it proceed or answers in its place. This
confines nothing: the program can change a call's arguments after they were read.
"""

import ctypes
import errno
import fcntl
import logging
import os
import platform
import select
import signal
import socket
import struct
import subprocess
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

log = logging.getLogger(__name__)

# The numbers of system calls on x86-64, which is what the real drivers run on.
STATFS, FSTATFS, _SECCOMP = 137, 138, 317
_X86_64 = 0xC000003E

_MARK = "SKERRY_SUPERVISOR"
_SET_MODE_FILTER = 1
_SPEC_ALLOW, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 4, 8, 32  # The last needs Linux 5.19.
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND, _IS_VALID = 0xC0502100, 0xC0182101, 0x40082102
_CONTINUE = 1
_SET_CHILD_SUBREAPER = 36
_NOTIFICATION, _RESPONSE = struct.Struct("QI4xi12x6Q"), struct.Struct("QqiI")
_libc = ctypes.CDLL(None, use_errno=True)


class Call:
    """A system call that is being held."""

    def __init__(self, listener: int, notification: bytes) -> None:
        self._listener = listener
        self._id: int
        self.number: int
        self.arguments: list[int]
        self._id, thread, self.number, *self.arguments = _NOTIFICATION.unpack(notification)
        self._caller = f"/proc/{thread}"

    def file(self, argument: int) -> Path:
        """Return a path to the file whose descriptor is this argument."""
        return Path(f"{self._caller}/fd/{self.arguments[argument] & 0xFFFFFFFF}")

    def path(self, argument: int) -> Path:
        """Return the path that this argument points to, as the supervisor reaches it."""
        with self._memory() as memory:
            text = os.pread(memory, 4096, self.arguments[argument])
        named = os.fsdecode(text.partition(b"\0")[0])
        return Path(f"{self._caller}/{'root' if named.startswith('/') else 'cwd'}/{named}")

    def write(self, argument: int, data: bytes) -> None:
        with self._memory() as memory:
            # If the caller has died, its id may have gone to another process before the open.
            fcntl.ioctl(self._listener, _IS_VALID, struct.pack("Q", self._id))
            os.pwrite(memory, data, self.arguments[argument])

    def end(self, *, proceed: bool) -> None:
        """Let the kernel run the call, or else have it return 0."""
        response = _RESPONSE.pack(self._id, 0, 0, _CONTINUE if proceed else 0)
        with suppress(FileNotFoundError):  # The caller has died.
            fcntl.ioctl(self._listener, _SEND, response)

    @contextmanager
    def _memory(self) -> Iterator[int]:
        descriptor = os.open(f"{self._caller}/mem", os.O_RDWR)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


def supervise(
    command: Sequence[str], numbers: Collection[int], handle: Callable[[Call], bool]
) -> int:
    """Run a program, and return its exit status. Where the kernel refuses, it runs unsupervised.

    A call for which `handle` returns true succeeds without being run. If this process is killed,
    the program goes on, and these calls fail with ENOSYS.
    """
    signal.signal(signal.SIGTERM, lambda *_: None)  # The program needs answers while it shuts down.
    _libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # So its children are waited for too.
    ours, theirs = socket.socketpair()
    with ours, theirs:
        try:
            program = subprocess.Popen(
                command,
                env=os.environ | {_MARK: str(os.getpid())},
                preexec_fn=partial(_install, numbers, theirs),
            )
        except subprocess.SubprocessError:
            log.warning("The kernel offers no seccomp notifications, so nothing is supervised.")
            _libc.prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
            os.execvp(command[0], list(command))
        (listener,) = socket.recv_fds(ours, 1, 1)[1]
    threading.Thread(target=_serve, args=(listener, handle), daemon=True).start()
    result = 0
    with suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == program.pid:
                result = os.waitstatus_to_exitcode(status)
    return result if result >= 0 else 128 - result


def has_lost_supervisor(environment: Mapping[str, str], ancestors: Iterable[int]) -> bool:
    """Return whether a process was started by `supervise`, and that has since been killed."""
    return _MARK in environment and int(environment[_MARK]) not in ancestors


def _install(numbers: Collection[int], channel: socket.socket) -> None:
    """Have this process's calls held, and send the descriptor on which they arrive."""
    if platform.machine() != "x86_64":
        raise OSError(errno.ENOSYS, "The calls have other numbers here.")
    # Each is an operation, how many to skip if it holds and if it does not, and an operand.
    instructions = [
        (_LOAD, 0, 0, 4),  # The architecture.
        (_JUMP_IF_EQUAL, 0, len(numbers) + 1, _X86_64),
        (_LOAD, 0, 0, 0),  # The call's number.
        *((_JUMP_IF_EQUAL, len(numbers) - i, 0, number) for i, number in enumerate(numbers)),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _NOTIFY),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *i) for i in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    flags = _SPEC_ALLOW | _NEW_LISTENER | _WAIT_KILLABLE_RECV
    if (listener := _libc.syscall(_SECCOMP, _SET_MODE_FILTER, flags, program)) < 0:
        raise OSError(ctypes.get_errno(), "seccomp failed.")
    socket.send_fds(channel, [b"."], [listener])


def _serve(listener: int, handle: Callable[[Call], bool]) -> None:
    """Take the calls as they come. Each has a thread, so that a disk that hangs stops no other."""
    (poll := select.poll()).register(listener, select.POLLIN)
    try:
        while not poll.poll()[0][1] & select.POLLHUP:
            with suppress(FileNotFoundError, InterruptedError):  # A signal came first.
                call = Call(listener, fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size)))
                threading.Thread(target=_answer, args=(call, handle), daemon=True).start()
    except BaseException:
        log.exception("The supervisor has failed.")
        os._exit(1)  # Or the program's calls would wait for ever.


def _answer(call: Call, handle: Callable[[Call], bool]) -> None:
    is_handled = False
    try:
        with suppress(OSError):
            is_handled = handle(call)
    finally:
        call.end(proceed=not is_handled)
