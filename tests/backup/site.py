"""A cloud that a test can kill, lose and recover, and the data to try that with."""

import hashlib
import os
import shutil
import subprocess

from skerry.cli import loading
from skerry.cli.demo.process import SkerryProcess
from skerry.volume.disks import locate_disk
from skerry.volume.tables import VOLUMES
from tests.support import machine as this_machine
from tests.support.clients import User
from tests.support.scenarios import id_in


class Site:
    """A cloud as a process, which can be lost and recovered."""

    def __init__(self, start_skerry, settings, *arguments):
        self.given = [word for each in settings for word in ("--set", each)]
        self._start = start_skerry
        self.start(*self.given, *arguments)

    def start(self, *arguments):
        self.process = self._start(*arguments)
        self.state = self.process.state
        self.demo, self.admin = (
            User(User.auth_of(self.state, name)) for name in ("skerry", "skerry-admin")
        )

    def lose(self):
        self.process.stop(kill=True)
        this_machine.sweep(self.state.path)
        shutil.rmtree(self.state.path, ignore_errors=True)

    def run(self, *arguments):
        command = [*SkerryProcess.program, *arguments, f"--state-dir={self.state.path}"]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)

    def recover(self, *arguments):
        return self.run("recover", *self.given, *arguments)

    def recover_and_start(self, *arguments):
        done = self.recover("--apply", *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        self.start("--config", str(self.state.restored / "settings.json"))
        return done

    def file_of(self, volume):
        with loading.opened(self.state, self.state.settings()) as cloud, cloud.db.read() as tx:
            location = locate_disk(cloud.volumes, VOLUMES.get(tx, id_in(volume)))
        return location.driver.local_path(location.disk)


def digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_random(path, mib):
    with path.open("r+b" if path.exists() else "wb") as file:
        for _ in range(mib):
            file.write(os.urandom(1 << 20))
