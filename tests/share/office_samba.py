"""A Samba as an administrator sets one up by hand, and a client that stays connected to it."""

import itertools
import os
import select
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from skerry.cli.client import until
from skerry.host import namespaces, programs
from tests.share.file_clients import smbclient

# alice and bertha are in the group staff.
USERS = ALICE, BERTHA, CAROL, DORIS = [(n, f"{n}!") for n in ("alice", "bertha", "carol", "doris")]
GLOBAL = """\
# The office's Samba.
[global]
   workgroup = OFFICE
   map to guest = bad user
   load printers = no
   ; Its state is all in one place.
   include = /etc/samba/state.conf
"""
_DIRECTORIES = ("private dir", "ncalrpc dir", "winbindd socket directory", "usershare path")
_STATE = (*_DIRECTORIES, *(f"{each} directory" for each in ("lock", "state", "cache", "pid")))
_MOUNTS = 'for d in etc/samba etc/passwd etc/group srv; do mount --rbind "$0/$d" "/$d"; done; "$@"'
_numbers = itertools.count()


class OfficeSamba:
    """It has accounts, an /etc/samba and a /srv of its own, which are all below `home`."""

    def __init__(self, home, namespace):
        self.home, self.namespace = home, namespace
        self.config, self.srv = home / "etc/samba/smb.conf", home / "srv"
        for directory in (self.config.parent, self.srv, home / "samba"):
            directory.mkdir(parents=True, exist_ok=True)
        settings = [f"{key} = {home}/samba/{key.split()[0]}" for key in _STATE]
        settings += [f"log file = {home}/samba/log", "disable spoolss = yes", ""]
        for key in _STATE:
            (home / "samba" / key.split()[0]).mkdir()
        self.config.with_name("state.conf").write_text("\n".join(settings))
        accounts = [
            f"{name}:x:{2001 + n}:2000::/srv/home/{name}:/bin/false\n"
            for n, (name, _) in enumerate(USERS)
        ]
        system = "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/nonexistent:/bin/false\n"
        (home / "etc/passwd").write_text(system + "".join(accounts))
        groups = "root:x:0:\nnogroup:x:65534:\noffice:x:2000:\nstaff:x:2100:alice,bertha\n"
        (home / "etc/group").write_text(groups)
        self.config.write_text(GLOBAL)

    @property
    def enter(self):
        private = ["unshare", "--mount", "--propagation", "slave", "sh", "-ec", _MOUNTS, self.home]
        return [*namespaces.enter(self.namespace), *private]

    @property
    def pid(self):
        return int((self.home / "samba/pid/smbd.pid").read_text())

    def directory(self, name):
        """Make /srv/NAME, with one file, and return where it is on this machine."""
        (path := self.srv / name).mkdir(parents=True, exist_ok=True)
        path.chmod(0o777)
        (path / "note").write_text(name)
        return path

    def serve(self):
        """Its namespace must have an address."""
        for name, password in USERS:
            command = ("pdbedit", "--create", "--password-from-stdin", "--user", name)
            programs.run(*self.enter, *command, stdin=f"{password}\n" * 2)
        log = f"--log-basename={self.home}/samba"
        subprocess.run([*self.enter, "smbd", "--daemon", log], timeout=60, check=True)
        listening = [*namespaces.enter(self.namespace), "ss", "-Hltn", "sport = 445"]
        until(lambda: programs.run(*listening), "smbd")

    def reload(self):
        for message in ("reload-config", "ping"):
            programs.run(*self.enter, "smbcontrol", "smbd", message)


class Connection:
    """One smbclient, which does not connect again by itself."""

    def __init__(self, process):
        self._process = process

    def writes(self):
        return "NT_STATUS" not in self.ask(f"put {Path(shutil.which('true'))} w{next(_numbers)}")

    def reads(self):
        return "NT_STATUS" not in self.ask("ls")

    def ask(self, command):
        os.write(self._process.stdin.fileno(), f"{command}\npwd\n".encode())
        said, output = b"", self._process.stdout
        while b"Current directory is" not in said:
            assert select.select([output], [], [], 60)[0], said
            if not (more := os.read(output.fileno(), 1 << 16)):
                return f"NT_STATUS: smbclient has ended. {said}"
            said += more
        return said.decode()


@contextmanager
def connected(enter, export, login):
    command = [*enter, "stdbuf", "-i0", "-o0", *smbclient(export, login)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, **pipes) as process:
        try:
            connection = Connection(process)
            assert connection.reads()
            yield connection
        finally:
            process.kill()
