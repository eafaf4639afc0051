"""A share server's NFS-Ganesha, whether Skerry or an administrator started it."""

import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import psutil

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host import daemons, mounts, processes, programs, seccomp
from skerry.host.requirements import Library, Program
from skerry.share.drivers.btrfs import name_service, places, probes
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs import (
    admin_files,
    client_blocks,
    dbus,
    disk_uuids,
    features,
    grace,
    other_clients,
    probe,
    security,
)
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, directory_of, id_of
from skerry.share.drivers.btrfs.nfs.syntax import Block, quote, unsigned
from skerry.share.drivers.btrfs.sizes import statfs
from skerry.share.drivers.ledger.records import Entry
from skerry.share.drivers.protocol import Rule

PROGRAM = "ganesha.nfsd"
REQUIREMENTS = (
    Program(PROGRAM, "nfs-ganesha"),
    Library("lib*/*/ganesha/libfsalvfs.so", "nfs-ganesha-vfs"),
    *dbus.REQUIREMENTS,
)

_CACHE_TIME = "Attr_Expiration_Time"
_MAX_EXPORT_ID = 65535
_LOGGED_ERROR = re.compile(r":(?:CONFIG|EXPORT) :(?:CRIT|MAJ|FATAL) :(.*)")
_NOTHING_RELOADED = "Error while parsing new configuration file"


class Ganesha:
    """A server's Ganesha process and its exports.

    The configuration that the process runs with is authoritative. If that is an administrator's,
    `own_config` is a copy of it, from which Skerry starts Ganesha after a reboot.
    """

    def __init__(self, local: LocalServer) -> None:
        self._local = local
        self._bus = dbus.ExportManager(local)
        self._directory = local.directory / "nfs"
        self._recovery = self._directory / "recovery"
        self._originals = local.directory / "originals"
        self.own_config = self._directory / "ganesha.conf"

    @property
    def process(self) -> psutil.Process | None:
        return self._local.daemon(PROGRAM)

    @property
    def is_needed(self) -> bool:
        return self.own_config.exists()

    def configuration(self) -> Configuration | None:
        if process := self.process:
            return Configuration.of(process)
        return Configuration(self.own_config) if self.is_needed else None

    def take_over(self) -> None:
        """Back up an administrator's files, and keep a copy to restart from."""
        self.clear_old_copies()
        if (config := self.configuration()) and not self._is_own(config):
            admin_files.back_up(config, self._originals)
            self.keep_copy()

    def keep_copy(self) -> None:
        """Update `own_config` from an administrator's configuration."""
        if (config := self.configuration()) and not self._is_own(config):
            files.write(self.own_config, _encode(config.flattened()))
            name_service.keep_copy(self._local, config.root)
            files.remove_tree(self._recovery)  # That Ganesha keeps its own record of the clients.

    def relocate(self) -> None:
        """Correct the paths in a configuration that was written in another server's directory."""
        if self.is_needed:
            config = Configuration(self.own_config)
            for entry in self._local.exports("NFS"):
                if export := config.export(entry.export_id):
                    export.parameters["Path"] = quote(self._directory_of(entry))
            files.write(self.own_config, _encode(config.flattened()))

    def clear_old_copies(self) -> None:
        """Stop serving the backup copies that the release kept beside an administrator's files."""
        if (config := self.configuration()) is None:
            return
        if config.old_copies:
            admin_files.move_old_copies(config, self._originals)
            self._reload()
            self.keep_copy()
        elif self._is_own(config) and len(config.candidates()) < len(config.top.blocks("EXPORT")):
            # The copies' exports are in `own_config` too, as duplicates.
            files.write(self.own_config, _encode(config.flattened()))
            self._reload()

    def require_as_configured(self, entry: Entry) -> None:
        """Refuse an administrator's export whose clients are not treated as its file says."""
        config = self.configuration()
        if self.process and config and (export := config.export(entry.export_id)):
            try:
                self._verify(config, export, entry, entry.enforced, None)
            except DriverError as error:
                raise DriverError(
                    f"Ganesha does not serve /{entry.name} as its configuration says. {error} "
                    "Reload Ganesha, and look at its log."
                ) from None

    def late_directories(self) -> list[Entry]:
        """Return the exports that a sandbox lacks, since their disk was mounted after its start."""
        exports = [each for each in self._local.exports("NFS") if each.subvolume.mounted_at]
        if not exports or not (process := self.process):
            return []
        root = processes.root(process)
        return [
            entry
            for entry in exports
            if not places.is_in(root, self._directory_of(entry))
            and processes.option(process, "-f") == str(self.own_config)
            and self._local.path(entry.subvolume).is_dir()
            and places.is_mounted(entry.subvolume)
        ]

    def has_lost_supervisor(self) -> bool:
        """Return whether it serves on with no one to answer its `statfs` calls."""
        with suppress(psutil.Error):
            if process := self.process:
                ancestors = (each.pid for each in process.parents())
                return seccomp.has_lost_supervisor(process.environ(), ancestors)
        return False

    def start(self) -> None:
        if self.has_lost_supervisor():
            daemons.terminate(filter(None, [self.process]))
        if (process := self.process) and (late := self.late_directories()):
            self._provide_uuids()
            for entry in late:
                source = self._local.path(entry.subvolume)
                mounts.inject(process.pid, source, self._directory_of(entry))
            self._reload()
        if self.process or not self.is_needed:
            return
        local, log = self._local, self._directory / "ganesha.log"
        binds = {self._directory: self._directory, dbus.INSIDE: self._bus.directory}
        managed = {str(self._directory_of(each)): each.subvolume for each in local.exports("NFS")}
        binds |= places.binds(local, local.record.foreign_exports | managed)
        if local.record.foreign_exports:
            binds |= name_service.binds(local) | self._provide_uuids()
        if local.record.memberships:
            security.update(local, self.own_config)
            binds |= security.binds(local, self._directory)
        config = Configuration(self.own_config)
        self._add_parameters_of_this_version(config)
        if grace.turn_on(version4 := config.top.block("NFSv4"), local.record.lasting_key):
            files.write(self.own_config, _encode(config.flattened()))
        binds |= grace.binds(version4, local.record.lasting_key, self._recovery)
        self._bus.start()
        local.launch(
            [PROGRAM, "-F", "-f", self.own_config, "-L", log, "-p", "/run/ganesha.pid"],
            log,
            binds,
            {"/etc/mtab": "/proc/self/mounts"},
            ready=lambda: b"NFS SERVER INITIALIZED" in log.read_bytes(),
            supervisor=[*daemons.own_program(statfs.__name__), local.directory],
        )

    def assign_id(self, entry: Entry) -> None:
        """Give an entry an export id.

        Ids are not reused soon, so that a client's stale handle cannot lead into another share.
        """
        if entry.export_id:
            return
        record, config = self._local.record, self.configuration()
        taken = {each.export_id for each in record.entries}
        taken |= set(config.exports()) if config else set()
        ids = chain(range(record.last_export_id + 1, _MAX_EXPORT_ID), range(1, _MAX_EXPORT_ID))
        entry.export_id = record.last_export_id = next(n for n in ids if n not in taken)

    def export(
        self,
        entry: Entry,
        *,
        evict: bool = False,
        changed: Rule | None = None,
        like: Block | None = None,
    ) -> None:
        """Serve an entry with its rules, and verify that for the rule that `changed`.

        Ganesha checks every request, so `evict` has nothing to do. `like` is the block to start
        from if the configuration has none for the entry.
        """
        if not self.is_needed:
            files.write(self.own_config, self._first_configuration().encode())
        config = self.configuration()
        assert config
        export = config.export(entry.export_id) or like or self._new_export(entry)
        protocols = config.inherited(export, "Protocols")
        protocols = protocols or config.top.block("NFS_CORE_PARAM").values("Protocols")
        others = [child for child in export.children if child not in export.blocks("CLIENT")]
        parameters = export.without("Access_Type") | {"Access_Type": "None"}
        if entry.read_only:  # A replica's files change behind Ganesha's cache.
            parameters = Block("", parameters).without(_CACHE_TIME) | {_CACHE_TIME: "0"}
        elif not entry.foreign_directory:
            parameters.pop(_CACHE_TIME, None)
        if (process := self.process) and not entry.is_directory:
            point = processes.resolve(config.root, self._directory_of(entry))
            mounts.inject(process.pid, self._local.path(entry.subvolume), point)
        with other_clients.keeping(self._local, config, export, entry) as kept:
            if changed and changed in entry.rules:
                kept.require_effective(changed)
            listed = ", ".join(protocols)
            clients = client_blocks.from_rules(entry, listed, kept, frozen=entry.read_only)
            self._apply(config, entry, Block(export.name, parameters, others + clients), changed)

    def unexport(self, entry: Entry) -> None:
        self._stop_serving(entry)
        other_clients.forget(self._local, entry)

    def _stop_serving(self, entry: Entry) -> None:
        if (config := self.configuration()) and config.export(entry.export_id):
            self._apply(config, entry, None, None)
        elif entry.export_id and self._bus.serves(entry.export_id):
            self._bus.remove(entry.export_id)  # An interrupted call changed only the file.
        if config and (process := self.process):
            point = processes.resolve(config.root, self._directory_of(entry))
            smb_places = self._local.record.foreign_places("CIFS").values()
            is_in_use = entry.foreign_directory and _is_exported(config, point, apart_from=entry)
            is_in_use = is_in_use or entry.subvolume in smb_places  # It may see the same mounts.
            if not (is_in_use or places.is_own_mount(entry.subvolume, point)):
                mounts.remove_injected(process.pid, point)

    @contextmanager
    def unexported(self, entry: Entry) -> Iterator[None]:
        """Unexport an entry while its data is swapped, or Ganesha's cache would serve the old."""
        config = self.configuration()
        export = config.export(entry.export_id) if config else None
        self._stop_serving(entry)
        try:
            yield
        finally:
            self.export(entry, like=export)

    def _provide_uuids(self) -> dict[Path, Path]:
        exported = self._local.record.foreign_exports.values()
        return disk_uuids.provide(self._local.directory / "devices", exported)

    def _add_parameters_of_this_version(self, config: Configuration) -> None:
        """Add what the installed Ganesha needs, which may be newer than the configuration."""
        wanted = {
            "NFS_CORE_PARAM": features.core_parameters(),
            "MDCACHE": features.cache_parameters(),
        }
        for name, parameters in wanted.items():
            block = config.top.block(name)
            if missing := {k: v for k, v in parameters.items() if block.raw(k) is None}:
                block.parameters |= missing
                if not config.top.blocks(name):
                    config.top.children.insert(0, block)
                files.write(self.own_config, _encode(config.flattened()))

    def _apply(
        self, config: Configuration, entry: Entry, export: Block | None, changed: Rule | None
    ) -> None:
        """Set or remove an export, in its file and in the process. A failure restores both."""
        file, text = config.edited(entry.export_id, export)
        is_own = self._is_own(config)
        admin_files.move_old_copies(config, self._originals)
        admin_files.rewrite(file, _encode(text))
        try:
            with self._watching_log(entry if export else None):
                if not (is_own and self._change_over_dbus(entry.export_id, export)):
                    self._reload()
            if export:
                self._verify(config, export, entry, entry.enforced, changed)
            elif removed := config.export(entry.export_id):
                self._verify(config, replace(removed, children=[]), entry, [], changed)
        except DriverError:
            admin_files.rewrite(file, _encode(config.texts[file]))
            with suppress(DriverError):
                self._reload()
            raise
        if not is_own:
            self.keep_copy()

    def _verify(
        self,
        config: Configuration,
        export: Block,
        entry: Entry,
        expected: Sequence[Rule],
        changed: Rule | None,
    ) -> None:
        """Raise unless the running server treats the clients of an export as `expected` says."""
        record, core = self._local.record, config.top.block("NFS_CORE_PARAM")
        if not (path := export.value("Pseudo")):
            return
        port = next((unsigned(term, 16) for term in core.terms("NFS_Port")), None) or 2049
        probe_export = partial(probe.access_level, path=path, export_id=entry.export_id)
        rules = [rule for rule in probes.rules_to_check(entry.rules, changed) if rule.kind == "ip"]
        addresses = {probes.address_in(record, rule.to, entry.rules) for rule in rules}
        if entry.foreign_directory:  # Its administrator may have admitted others.
            addresses.add(probes.unlisted_address(record, entry.rules))
        clients = client_blocks.read(config, export)
        for address in filter(None, addresses):
            rule = probes.rule_for(expected, address)
            client = Block("CLIENT", entry.client_options.get(rule.to, {}) if rule else {})
            named = client.values("Protocols") or config.inherited(export, "Protocols")
            lists = filter(None, (named, core.values("Protocols")))
            if all(any("4" in name for name in each) for each in lists):
                level = rule.level if rule else "none"
                is_new = rule is not None and rule == changed
                tolerated = clients.possible_levels(address, rule, is_new=is_new)
                who = str(address)
                if rule and is_new and (ahead := clients.ahead_of(rule)):
                    who += f" (which may be among {', '.join(map(str, ahead))})"
                probes.require(record, port, address, probe_export, level, who, tolerated)

    def _change_over_dbus(self, export_id: int, export: Block | None) -> bool:
        """Change one export over the bus, and return whether Ganesha could be reached there."""
        if (is_served := self._bus.serves(export_id) if self.process else None) is None:
            return False
        if export:
            self._bus.put(export_id, export, is_new=not is_served)
        elif is_served:
            self._bus.remove(export_id)
        return True

    def _reload(self) -> None:
        """Return once all the configuration's exports are in force."""
        if process := self.process:
            process.send_signal(signal.SIGHUP)
            programs.wait_for(lambda: _has_reloaded(process), "Ganesha to reload", timeout=120)
        else:
            self.start()

    @contextmanager
    def _watching_log(self, entry: Entry | None) -> Iterator[None]:
        """Raise if Ganesha logs an error about this entry, or about a whole reload, in the block.

        It gives its reasons only in its log. What it says of other exports is left out.
        """
        log, offset = self._directory / "ganesha.log", 0
        if process := self.process:
            named = Path(process.cwd(), processes.option(process, "-L") or "")
            log = processes.root(process) / named.relative_to("/")
            offset = log.stat().st_size if log.is_file() else 0
        yield
        written = files.tail(log, log.stat().st_size - offset) if log.is_file() else b""
        patterns = [_NOTHING_RELOADED]
        if entry:
            patterns += [f"export for (/{entry.name})", f"export update {entry.export_id} "]
        for error in _LOGGED_ERROR.findall(written.decode(errors="replace")):
            if any(pattern in error for pattern in patterns):
                raise DriverError(f"Ganesha refused the export: {programs.gist(error)}")

    def _is_own(self, config: Configuration) -> bool:
        return self.is_needed and config.main.samefile(self.own_config)

    def _directory_of(self, entry: Entry) -> Path:
        """Return where an entry is mounted. Debian's Ganesha exports only a mounted subvolume."""
        return Path(entry.foreign_directory or self._local.directory / "exports" / entry.name)

    def _new_export(self, entry: Entry) -> Block:
        parameters = {
            "Export_Id": str(entry.export_id),
            "Path": quote(self._directory_of(entry)),
            "Pseudo": quote(f"/{entry.name}"),
            "Protocols": "4",
            "Squash": "No_Root_Squash",
            **security.export_parameters(self._local),
        }
        return Block("EXPORT", parameters, [Block("FSAL", {"Name": "VFS"})])

    def _first_configuration(self) -> str:
        off = dict.fromkeys(("Enable_NLM", "Enable_RQUOTA", "Enable_UDP", "Clustered"), "false")
        name = quote(self._local.record.lasting_key)  # Clients tell servers apart by it.
        version4 = grace.PARAMETERS | {"Only_Numeric_Owners": "true"}
        blocks = [
            Block("NFS_CORE_PARAM", {"Protocols": "4"} | off),
            Block("NFSv4", version4 | {"Server_Scope": name, "Server_Owner": name}),
            Block("NFS_KRB5", {"Active_krb5": "false"}),
        ]
        return "".join(f"{block.render()}\n" for block in blocks)


def _is_exported(config: Configuration, point: Path, *, apart_from: Entry) -> bool:
    others = (each for each in config.candidates() if id_of(each) != apart_from.export_id)
    directories = filter(None, map(directory_of, others))
    return any(processes.resolve(config.root, each).is_relative_to(point) for each in directories)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _has_reloaded(process: psutil.Process) -> bool:
    """Return whether Ganesha has dealt with a SIGHUP.

    One of its threads takes signals, and has SIGHUP unblocked only while it waits for the next.
    """
    if not daemons.is_alive(process):
        raise DriverError("Ganesha ended while it reloaded its exports.")
    hangup = 1 << (signal.SIGHUP - 1)
    return any(not (pending | blocked) & hangup for pending, blocked in _signal_masks(process))


def _signal_masks(process: psutil.Process) -> Iterator[tuple[int, int]]:
    for status in Path(f"/proc/{process.pid}/task").glob("*/status"):
        with suppress(OSError):
            masks = re.search(r"ShdPnd:\s(\w+)\nSigBlk:\s(\w+)", text := status.read_text())
            if masks and "Threads:\t0" not in text:  # A thread that is ending shows empty masks.
                yield int(masks[1], 16), int(masks[2], 16)
