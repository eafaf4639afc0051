"""One of Skerry's commands in a pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys
import termios

_PATIENCE = 60


class Terminal:
    def __init__(self, skerry, *arguments):
        self._keyboard, self._device = pty.openpty()
        self._modes = termios.tcgetattr(self._device)
        self._unread = b""
        self._child = subprocess.Popen(
            [sys.executable, "-m", "skerry", *arguments, "--state-dir", skerry.state.path],
            stdin=self._device,
            stdout=self._device,
            stderr=self._device,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._child.kill()
        self._child.wait()
        os.close(self._keyboard)
        os.close(self._device)

    def type(self, keys):
        os.write(self._keyboard, keys)

    def expect(self, mark):
        """Return what has been shown since the last call, up to and including `mark`."""
        while mark not in self._unread:
            ready, _, _ = select.select([self._keyboard], [], [], _PATIENCE)
            assert ready, f"{mark!r} did not follow {self._unread!r}"
            self._unread += os.read(self._keyboard, 4096)
        before, _, self._unread = self._unread.partition(mark)
        return before + mark

    def exit_status(self):
        return self._child.wait(_PATIENCE)

    def is_restored(self):
        return termios.tcgetattr(self._device) == self._modes
