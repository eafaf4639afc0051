"""Makes this Python process behave as on macOS, in the ways that differ for Skerry.

A private environment imports this module at start-up, so child processes are changed too. See
`tests/host/test_macos.py`. psutil may still read /proc, since its build for macOS has other means.
"""

import errno
import fnmatch
import importlib
import os
import sys
import weakref

_LINUX_NAMES = {
    "os": "O_PATH O_TMPFILE O_DIRECT O_NOATIME CLONE_* EFD_* MFD_* P_PIDFD POSIX_FADV_* "
    "*xattr copy_file_range eventfd* fdatasync getrandom ?etres?id memfd_create pidfd_open pipe2 "
    "posix_fadvise posix_fallocate sched_?etaffinity setns splice timerfd_* unshare waitid",
    "select": "epoll EPOLL*",
    "signal": "pidfd_send_signal sigtimedwait sigwaitinfo SIGPWR SIGRTM*",
    "resource": "prlimit RLIMIT_MSGQUEUE RLIMIT_NICE RLIMIT_RT* RLIMIT_SIGPENDING RUSAGE_THREAD",
    "fcntl": "FICLONE* F_?ETLEASE F_?ETPIPE_SZ F_NOTIFY F_*SEAL*",
    "time": "CLOCK_BOOTTIME CLOCK_TAI",
    "socket": "AF_NETLINK AF_PACKET AF_VSOCK MSG_MORE SOCK_CLOEXEC SOCK_NONBLOCK SO_BINDTODEVICE "
    "SO_DOMAIN SO_MARK SO_PASSCRED SO_PEERCRED SO_PROTOCOL TCP_CORK TCP_DEFER_ACCEPT TCP_KEEPIDLE "
    "TCP_QUICKACK TCP_USER_TIMEOUT",
}
_LINUX_DIRECTORIES = ("/proc/", "/sys/", "/run/")
_LINUX_FUNCTIONS = {"fallocate", "prctl", "renameat2", "setns", "syncfs", "umount2", "unshare"}
_PROGRAMS = {"cp", "python", "true"}
_OPEN_MAX = 10240


def _hide_names(module_name):
    module = importlib.import_module(module_name)
    for pattern in _LINUX_NAMES[module_name].split():
        for name in fnmatch.filter(dir(module), pattern):
            delattr(module, name)


def _refuse(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and not isinstance(arguments[0], int | None):
        path = os.fsdecode(arguments[0])
        if f"{path}/".startswith(_LINUX_DIRECTORIES) and not _is_called_by("psutil"):
            raise FileNotFoundError(errno.ENOENT, "macOS has no such file", path)
    elif event == "ctypes.dlsym" and arguments[1] in _LINUX_FUNCTIONS:
        raise AttributeError(f"macOS has no function {arguments[1]}")
    elif event == "subprocess.Popen":
        words = [os.fsdecode(word) for word in arguments[1]]
        program = next(word for word in words if word != "env" and "=" not in word)
        has_gnu_option = program == "cp" and any(w.startswith("--") and w != "--" for w in words)
        if os.path.basename(program) not in _PROGRAMS or has_gnu_option:  # noqa: PTH119
            raise FileNotFoundError(errno.ENOENT, "macOS cannot run", " ".join(words))


def _is_called_by(package):
    frame = sys._getframe()
    while frame and frame.f_globals.get("__package__") != package:
        frame = frame.f_back
    return bool(frame)


def _bind_exclusively():
    """Linux lets two sockets with SO_REUSEADDR share an address until one listens. BSD does not."""
    import socket

    bound, bind = weakref.WeakSet(), socket.socket.bind

    def exclusively(self, address):
        if any(other.fileno() >= 0 and other.getsockname()[:2] == address for other in bound):
            raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
        bind(self, address)
        bound.add(self)

    socket.socket.bind = exclusively


def _limit_open_files():
    """The hard limit is reported as infinite, but a soft limit above OPEN_MAX is refused."""
    import resource

    limits = [256, 2**63 - 1]

    def set_limits(_, wanted):
        if wanted[0] > _OPEN_MAX:
            raise ValueError("current limit exceeds maximum limit")
        limits[:] = wanted

    resource.getrlimit, resource.setrlimit = lambda _: tuple(limits), set_limits


for _module in _LINUX_NAMES:
    if _module == "socket":
        importlib.import_module("psutil")  # Its build for Linux needs AF_PACKET.
    _hide_names(_module)
importlib.import_module("platform").system = lambda: "Darwin"
os.geteuid = lambda: 501  # A laptop's user, for whom the tests do not look for leftover mounts.
_bind_exclusively()
_limit_open_files()
sys.addaudithook(_refuse)
