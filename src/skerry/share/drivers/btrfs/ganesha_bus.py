"""A private D-Bus, over which one export changes. A reload takes a second at 1,000 of them."""

from pathlib import Path

from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.requirements import Program
from skerry.share.drivers.btrfs.ganesha_syntax import Block
from skerry.share.drivers.btrfs.site import Site

REQUIREMENTS = (Program("dbus-daemon", "dbus-daemon"), Program("dbus-send", "dbus-bin"))
INSIDE = Path("/run/dbus")  # Where Ganesha looks for the system's bus.

_SOCKET = "system_bus_socket"
_CONFIGURATION = f"""\
<busconfig>
  <listen>unix:path={INSIDE / _SOCKET}</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow own="*"/> <allow send_destination="*"/> <allow receive_sender="*"/>
  </policy>
</busconfig>
"""
_ANSWER_SECONDS = 120


class Bus:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.directory = site.home / "bus"

    def start(self) -> None:
        self.directory.mkdir(mode=0o700, exist_ok=True)
        (socket := self.directory / _SOCKET).unlink(missing_ok=True)
        self._write("bus.conf", _CONFIGURATION)
        self._write("passwd", "root:x:0:0::/:/bin/false\n")  # It admits no user without a name.
        log = self.directory / "dbus.log"
        self._site.launch(
            ["dbus-daemon", "--nofork", "--print-address", f"--config-file={INSIDE}/bus.conf"],
            log,
            {INSIDE: self.directory},
            {"/etc/passwd": f"{INSIDE}/passwd"},
            ready=lambda: socket.exists() and b"guid=" in log.read_bytes(),
        )

    def serves(self, export_id: int) -> bool | None:
        """Whether Ganesha has an export in force, or None if it cannot be asked."""
        try:
            self._call("DisplayExport", f"uint16:{export_id}")
        except DriverError as error:
            return False if "Export id not found" in str(error) else None
        return True

    def put(self, export_id: int, export: Block, *, is_new: bool) -> None:
        self._write("export.conf", f"{export.render()}\n")
        which = (f"string:{INSIDE}/export.conf", f"string:EXPORT(Export_Id={export_id})")
        answer = self._call("AddExport" if is_new else "UpdateExport", *which)
        if "Errors found" in answer:  # It reports those as a success.
            raise DriverError(f"Ganesha refused the export: {programs.gist(answer)}")

    def remove(self, export_id: int) -> None:
        self._call("RemoveExport", f"uint16:{export_id}")

    def _write(self, name: str, text: str) -> None:
        """It need not outlive a power cut. The daemons could have left a link in its place."""
        (file := self.directory / name).unlink(missing_ok=True)
        with file.open("x", encoding="utf-8", errors="surrogateescape") as opened:
            opened.write(text)

    def _call(self, method: str, *arguments: str) -> str:
        if not (self.directory / _SOCKET).is_socket():
            raise DriverError("Ganesha has no bus.")
        return programs.run(
            *("dbus-send", f"--bus=unix:path={_SOCKET}", "--print-reply=literal"),
            *(f"--reply-timeout={_ANSWER_SECONDS * 1000}", "--dest=org.ganesha.nfsd"),
            *("/org/ganesha/nfsd/ExportMgr", f"org.ganesha.nfsd.exportmgr.{method}", *arguments),
            cwd=self.directory,  # The whole path may be too long for a socket.
            timeout=_ANSWER_SECONDS,
        )
