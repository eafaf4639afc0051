"""Changing one export of a Ganesha that Skerry started, over a D-Bus of that server's own.

The other way is to have Ganesha reload them all, which takes a second when there are 1,000.
"""

import socket
from pathlib import Path

from jeepney import AuthenticationError, DBusAddress, DBusErrorResponse, Message, new_method_call
from jeepney.io.blocking import DBusConnection, prep_socket
from jeepney.wrappers import unwrap_msg

from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.host.requirements import Program
from skerry.host.unix_sockets import short_address
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.syntax import Block

REQUIREMENTS = (Program("dbus-daemon", "dbus-daemon"),)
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
_EXPORT_MANAGER = DBusAddress(
    "/org/ganesha/nfsd/ExportMgr", "org.ganesha.nfsd", "org.ganesha.nfsd.exportmgr"
)
_ANSWER_SECONDS = 120


class ExportManager:
    """A client of Ganesha's export manager. It also starts the bus that this is on."""

    def __init__(self, local: LocalServer) -> None:
        self._local = local
        self.directory = local.directory / "bus"

    def start(self) -> None:
        self.directory.mkdir(mode=0o700, exist_ok=True)
        (socket_file := self.directory / _SOCKET).unlink(missing_ok=True)
        self._write("bus.conf", _CONFIGURATION)
        self._write("passwd", "root:x:0:0::/:/bin/false\n")  # The bus admits only named users.
        log = self.directory / "dbus.log"
        self._local.launch(
            ["dbus-daemon", "--nofork", "--print-address", f"--config-file={INSIDE}/bus.conf"],
            log,
            {INSIDE: self.directory},
            {"/etc/passwd": f"{INSIDE}/passwd"},
            ready=lambda: socket_file.exists() and b"guid=" in log.read_bytes(),
        )

    def serves(self, export_id: int) -> bool | None:
        """Return whether Ganesha has an export in force, or None if it cannot be asked."""
        try:
            self._call("DisplayExport", "q", export_id)
        except DriverError as error:
            return False if "Export id not found" in str(error) else None
        return True

    def put(self, export_id: int, export: Block, *, is_new: bool) -> None:
        self._write("export.conf", f"{export.render()}\n")
        method = "AddExport" if is_new else "UpdateExport"
        reply = self._call(method, "ss", f"{INSIDE}/export.conf", f"EXPORT(Export_Id={export_id})")
        answer = " ".join(map(str, reply))
        if "Errors found" in answer:  # Ganesha reports these in a successful reply.
            raise DriverError(f"Ganesha refused the export: {programs.gist(answer)}")

    def remove(self, export_id: int) -> None:
        self._call("RemoveExport", "q", export_id)

    def _write(self, name: str, text: str) -> None:
        """Write a file, which need not outlive a power cut.

        The old one is removed first, because a daemon could have put a symbolic link in its place.
        """
        (file := self.directory / name).unlink(missing_ok=True)
        with file.open("x", encoding="utf-8", errors="surrogateescape") as opened:
            opened.write(text)

    def _call(self, method: str, signature: str, *arguments: object) -> tuple[object, ...]:
        """Call a method of the export manager. `signature` has the D-Bus types of the arguments."""
        if not (self.directory / _SOCKET).is_socket():
            raise DriverError("Ganesha has no bus.")
        message = new_method_call(_EXPORT_MANAGER, method, signature, arguments)
        try:
            with self._connect() as connected, _Connection(connected) as connection:
                return tuple(unwrap_msg(connection.send_and_get_reply(message)))
        except DBusErrorResponse as error:
            reason = " ".join(map(str, error.data)) or error.name
            raise DriverError(f"Ganesha's {method} failed: {programs.gist(reason)}") from None
        except TimeoutError:
            raise DriverError(f"Ganesha did not answer in {_ANSWER_SECONDS} seconds.") from None
        except (OSError, AuthenticationError) as error:
            raise DriverError(f"Ganesha's bus cannot be reached: {error}.") from None

    def _connect(self) -> socket.socket:
        with short_address(self.directory / _SOCKET) as address:
            connected: socket.socket = prep_socket(address, timeout=_ANSWER_SECONDS)
        connected.settimeout(_ANSWER_SECONDS)
        return connected


class _Connection(DBusConnection):  # type: ignore[misc]
    """A connection whose every call has a timeout, even the greeting that jeepney sends itself."""

    def send_and_get_reply(self, message: Message, *, timeout: float | None = None) -> Message:
        return super().send_and_get_reply(message, timeout=timeout or _ANSWER_SECONDS)
