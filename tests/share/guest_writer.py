"""A guest that keeps writing to a mounted share, and reading back what it wrote."""

import hashlib
import re

from tests.compute.factories import attach_shares, await_console, console, make_server
from tests.image.factories import make_image
from tests.support.scenarios import id_in

# The file stays open, so the guest needs its old handle to go on.
_SCRIPT = """
exec >/dev/console 2>&1
mkdir -p /mnt/share
mount {source} /mnt/share || exit
exec 4>>/mnt/share/log
n=0
while n=$((n + 1)); sleep {pause}; do
  head -c 20000 /dev/urandom >/run/block
  wrote=$(md5sum </run/block)
  dd if=/run/block of=/mnt/share/block$n conv=fsync 2>/dev/null && echo $n >&4 &&
    echo 1 >/proc/sys/vm/drop_caches && [ "$(md5sum </mnt/share/block$n)" = "$wrote" ] &&
    echo "WROTE $n $wrote" || echo IO-ERROR
done &
"""


class GuestWriter:
    def __init__(self, user, guest_image, network_id, export, pause=0.1, script="", **fields):
        """`script` is more for the guest to do."""
        self._user = user
        self.server = make_server(
            user,
            _SCRIPT.format(source=self._source(export), pause=pause) + script,
            imageRef=id_in(make_image(user, guest_image.read_bytes())),
            networks=[{"uuid": network_id}],
            **fields,
        )
        self._connect(export)
        self.goes_on()

    def goes_on(self):
        """Wait for a write that began after this call."""
        await_console(self._user, self.server, f"WROTE {len(self.checksums()) + 2} ")

    def assert_no_error(self):
        self.goes_on()
        assert "IO-ERROR" not in console(self._user, self.server)

    def verify(self, directory):
        """Assert that no I/O has failed, and that the directory has all that was written."""
        self.assert_no_error()
        for number, checksum in self.checksums():
            assert hashlib.md5((directory / f"block{number}").read_bytes()).hexdigest() == checksum

    def checksums(self):
        return re.findall(r"WROTE (\d+) (\w{32})", console(self._user, self.server))

    def _source(self, export):
        return f"-t nfs4 -o vers=4.1,addr={export.partition(':')[0]} {export}"

    def _connect(self, export):
        """The guest needs nothing but its network."""


class AttachedWriter(GuestWriter):
    """In place of an export, it is given a share to attach. Its first boot does nothing."""

    def verify(self, directory):
        super().verify(directory)
        written, logged = self.checksums(), (directory / "log").read_text().split()
        assert logged == [str(each + 1) for each in range(len(logged))]
        assert len(logged) >= int(written[-1][0])

    def _source(self, share):
        return "-t virtiofs share0"

    def _connect(self, share):
        await_console(self._user, self.server, "GUEST-READY")
        attach_shares(self._user, self.server, share)
