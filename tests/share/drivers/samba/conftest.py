"""One hand-made Samba for all the tests of a module. Each test gives it its own shares."""

import secrets
from contextlib import ExitStack

import pytest

from skerry.host import namespaces, programs
from skerry.host.shell import Editor, LocalShell
from skerry.share.drivers.samba.daemon import ForeignSamba
from tests.share.file_clients import smbclient
from tests.share.office_samba import GLOBAL, USERS, OfficeSamba, connected

# A client that dials an address of its own namespace also comes from that address.
HOSTS = HERE, THERE, ELSEWHERE = "10.9.0.1", "10.9.0.2", "10.9.1.1"


class Office:
    def __init__(self, samba, originals, stack):
        self.samba, self.config, self._originals, self._stack = (
            samba,
            samba.config,
            originals,
            stack,
        )
        self._enter = namespaces.enter(samba.namespace)

    @property
    def daemon(self):
        shell = LocalShell.of_process(self.samba.pid)
        return ForeignSamba(shell, Editor(shell, self._originals), "/etc/samba/smb.conf")

    def serve(self, shares, /, **included):
        for name, text in included.items():
            self.config.with_name(f"{name}.conf").write_text(text)
        self.config.write_bytes(shares if isinstance(shares, bytes) else (GLOBAL + shares).encode())
        self.samba.reload()

    def share(self, *lines):
        """Serve [data] with these parameters."""
        self.serve("".join(f"{line}\n" for line in ("[data]", "path = /srv/data", *lines)))

    def access(self, login=None, host=HERE, name="data"):
        client = smbclient(f"//{host}/{name}", login)
        done = programs.capture(*self._enter, *client, "--command", f"ls; put {self.config} probe")
        if b"blocks available" not in done.stdout:
            return None
        return "ro" if b"NT_STATUS" in done.stdout else "rw"

    def levels(self, name="data"):
        """Return the access of alice, bertha, carol and doris."""
        return [self.access(login, name=name) for login in USERS]

    def connect(self, login=None, host=HERE, name="data"):
        return self._stack.enter_context(connected(self._enter, f"//{host}/{name}", login))


@pytest.fixture(scope="module")
def running_samba(tmp_path_factory):
    namespaces.create(name := f"samba-{secrets.token_hex(4)}")
    try:
        addresses = (f"address add {host}/32 dev lo" for host in HOSTS)
        namespaces.configure(name, "link set dev lo up", *addresses)
        samba = OfficeSamba(tmp_path_factory.mktemp("office"), name)
        for directory in ("data", "other", "home/alice"):
            samba.directory(directory)
        samba.serve()
        yield samba
    finally:
        namespaces.delete(name)


@pytest.fixture
def office(running_samba, tmp_path):
    (probe := running_samba.srv / "data/probe").touch()
    probe.chmod(0o666)
    with ExitStack() as stack:
        yield Office(running_samba, tmp_path / "originals", stack)
