"""The exports of a machine's kernel, changed one client at a time, in the files and in force.

`exportfs -r` is never run. It would put an administrator's unfinished edits into force, and end
the exports that a cluster manager has made with `exportfs` alone.
"""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import PurePosixPath

from skerry.core.errors import DriverError, Refusal
from skerry.host.mounts import unescape
from skerry.host.shell import Editor, Shell, printable
from skerry.share.drivers.foreign import ForeignExport, Settings, network_of
from skerry.share.drivers.linux import paths
from skerry.share.drivers.linux.nfs import clients, exports_file
from skerry.share.drivers.linux.nfs.clients import client_network, level_of
from skerry.share.drivers.linux.nfs.exports_file import Client, Edit, Line
from skerry.share.drivers.protocol import Rule

_OWN_FILE = "/etc/exports.d/skerry.exports"
_WRITTEN_BY_ZFS = "/etc/exports.d/zfs.exports"
_LIST_FILES = r"printf '%s\0' /etc/exports /etc/exports.d/*.exports"
# As in the built-in driver, root is root on a new share, and a client may be behind NAT.
_NEW_OPTIONS = ["sync", "no_subtree_check", "no_root_squash", "insecure"]
_SERVED = re.compile(r"^(/.*?) +(\S*)\((\S*)\)$", re.MULTILINE)

Served = dict[str, list[str]]  # The options of each client.


class KernelNfs:
    """A `ForeignDaemon`. An export's name is its real directory.

    It remembers what it has read, so make one for each piece of work.
    """

    def __init__(self, shell: Shell, editor: Editor) -> None:
        self._shell, self._editor = shell, editor

    def exports(self) -> dict[str, ForeignExport]:
        return {name: self._export(name) for name in {**self._lines, **self._served}}

    def flavors(self, name: str) -> set[str]:
        """Return the security flavors that an export's clients must use, where `sys` is not one."""
        each_client = map(clients.flavors, self._served.get(name, {}).values())
        return {flavor for listed in each_client if "sys" not in listed for flavor in listed}

    @property
    def uses_kerberos(self) -> bool:
        options = (each for served in self._served.values() for each in served.values())
        return any(flavor.startswith("krb5") for o in options for flavor in clients.flavors(o))

    @property
    def root(self) -> str | None:
        """The export that NFSv4 clients see as "/", if there is one."""
        roots = (n for n, each in self._served.items() if any(map(clients.is_root, each.values())))
        return next(roots, None)

    def is_bare_root(self, name: str) -> bool:
        """Whether an export is the root and read-only, as when it only leads to those below it."""
        return name == self.root and not any("rw" in each for each in self._served[name].values())

    def crosses_mounts(self, name: str) -> bool:
        return any("crossmnt" in options for options in self._served[name].values())

    def version_4_path(self, name: str) -> str | None:
        """Return what an NFSv4 client asks for. It cannot reach an export outside the root."""
        if not (root := self.root):
            return name
        path = PurePosixPath(name)
        return str("/" / path.relative_to(root)) if path.is_relative_to(root) else None

    def add(self, name: str, directory: str) -> None:
        if name not in self._lines:
            # The fsid keeps file handles valid, even if the disk's device number changes.
            options = [*_NEW_OPTIONS, f"fsid={uuid.uuid5(uuid.NAMESPACE_URL, name)}"]
            line = exports_file.closed_line(exports_file.spell(name), options)
            old = self._texts.get(_OWN_FILE, "")
            separator = "\n" if old and not old.endswith("\n") else ""
            self._editor.replace(_OWN_FILE, old, f"{old}{separator}{line}\n")
            self._forget()

    def remove(self, name: str) -> None:
        lines = self._lines.get(name, [])
        edits = [exports_file.remove_line(line, self._texts[line.file]) for line in lines]
        self._change(name, edits, dict.fromkeys(self._served.get(name, {})))

    def allow(self, name: str, rule: Rule) -> None:
        if rule.kind != "ip":
            raise Refusal(f"NFS admits by ip, not {rule.kind}.")
        lines, network = self._require_lines(name), network_of(rule.to)
        written = [(line, each) for line in lines for each in line.clients]
        if same := [each for _, each in written if client_network(each.name) == network]:
            if level_of(same[0].options) != rule.level:
                raise Refusal(f"The export already admits {same[0].name}, at the other level.")
            return self._change(name, [], {same[0].name: same[0].options})
        client = rule.to
        if network and any(_is_host_name(each.name) for _, each in written):
            client = network.with_prefixlen  # exportfs takes a host and its address for one client.
        wider = ((line, each) for line, each in written if clients.contains(each.name, client))
        line, before = next(wider, (written[-1][0] if written else lines[0], None))
        existing = [each.options for _, each in written] or [line.defaults]
        defaults = () if line.is_closed else (before or line).defaults
        options = [*clients.options_for_new_client(existing, defaults), rule.level]
        own = [each for each in options if each not in defaults]
        edit = exports_file.insert_client(line, client, own, before)
        return self._change(name, [edit], {client: [*defaults, *options]})

    def change_level(self, name: str, rule: Rule) -> None:
        edits = []
        wanted: dict[str, list[str]] = {}
        for line in self._require_lines(name):
            for each in line.clients:
                if client_network(each.name) == network_of(rule.to):
                    own = clients.with_level(each.own_options, rule.level)
                    edits.append(exports_file.set_options(line, each, own))
                    wanted.setdefault(each.name, [*each.defaults, *own])
        if not wanted:
            raise Refusal(
                f"The export no longer names {rule.to}. Deny the rule, and allow it again."
            )
        self._change(name, edits, wanted)

    def deny(self, name: str, rule: Rule) -> None:
        if rule.kind != "ip":
            return
        lines, network = self._lines.get(name, []), network_of(rule.to)
        written = [each for line in lines for each in line.clients]
        denied = [each for each in written if client_network(each.name) == network]
        edits, must_close = [], len(denied) == len(written)
        for line in lines:
            if not (own := [each for each in line.clients if each in denied]):
                continue
            if own != line.clients:
                edits += exports_file.remove_clients(line, own)
            elif must_close:
                options = clients.options_for_new_client([each.options for each in written])
                closed = exports_file.closed_line(line.written, options)
                edits.append(Edit(line.file, line.start, line.end, closed))
                must_close = False
            else:
                edits.append(exports_file.remove_line(line, self._texts[line.file]))
        served = (each for each in self._served.get(name, {}) if client_network(each) == network)
        self._change(name, edits, dict.fromkeys(served))

    def write_access(self, name: str) -> Settings:
        """Return what each client that may write has between its brackets."""
        written = (each for _, each in _deciding(self._require_lines(name)))
        return {each.name: ",".join(each.own_options) for each in written if "rw" in each.options}

    def freeze(self, name: str) -> None:
        edits = []
        for line, each in _deciding(self._require_lines(name)):
            if "rw" in each.options:
                own = each.options if "rw" in each.defaults else each.own_options
                if (frozen := clients.read_only(own)) != each.own_options[-len(frozen) :]:
                    edits.append(exports_file.set_options(line, each, frozen))
        self._write(edits)
        self._put_in_force(name)
        if left := [each for each, options in self._served[name].items() if "rw" in options]:
            raise DriverError(f"{left[0]} can still write to {name}, since no file exports it.")

    def thaw(self, name: str, write_access: Settings, denied: Sequence[Rule] = ()) -> None:
        """A client that has been denied is no longer in the files, so it gets nothing back."""
        self._write(
            [
                exports_file.set_options(line, each, [*filter(None, own.split(","))])
                for line, each in _deciding(self._lines.get(name, []))
                if (own := write_access.get(each.name)) is not None
            ]
        )
        self._put_in_force(name)

    def _export(self, name: str) -> ForeignExport:
        lines, served = self._lines.get(name, []), self._served.get(name, {})
        written = {each.name: each.options for _, each in _deciding(lines)}
        # exportfs shows a host by its full name, and leaves out one that it cannot look up.
        named = {each: options for each, options in written.items() if _is_host_name(each)}
        in_force = {each: o for each, o in served.items() if not (named and _is_host_name(each))}
        found = list(clients.classify(in_force | named))
        rules = [each for each in found if isinstance(each, Rule)]
        others = [printable(each) for each in found if isinstance(each, str)]
        if required := self.flavors(name):
            others.append(f"sec={':'.join(sorted(required))} is required")
        settings = {printable(each): printable(",".join(o)) for each, o in written.items()}
        differences = list(_differences(written, in_force))
        settings |= {f"what exportfs has for {each}": level for each, level in differences}
        obstacle = None
        if not lines:
            obstacle = "It was exported with exportfs alone, and is in no file."
        elif any(line.file == _WRITTEN_BY_ZFS for line in lines):
            obstacle = (
                "ZFS writes this export, and would undo every change. Move it to /etc/exports."
            )
        elif name != printable(name):
            obstacle = "Its path is not UTF-8."
        elif differences:
            obstacle = (
                f"{lines[0].file} and `exportfs -s` differ for {differences[0][0]}. "
                "`exportfs -r` puts the file into force, or says what is wrong with it."
            )
        return ForeignExport(name, name, settings, rules, others, obstacle)

    def _require_lines(self, name: str) -> list[Line]:
        if name not in self._lines:
            raise Refusal(f"The file server's exports no longer have {name}.")
        return self._lines[name]

    def _change(self, name: str, edits: list[Edit], wanted: Mapping[str, list[str] | None]) -> None:
        """Edit the files, give clients these options or unexport them, and confirm the result."""
        before = self._served.get(name, {})
        self._write(edits)
        for client, options in wanted.items():
            if options is None:
                self._shell.run("exportfs", "-u", _argument(client, name))
            elif any(clients.contains(client, each) for each in before):
                # A new client comes first and would hide a narrower one, unless the files are read.
                self._export_from_files(client, name)
            else:
                self._export_to(client, name, options)
        self._forget()
        for client in before.keys() - wanted.keys() - self._served.get(name, {}).keys():
            self._export_to(client, name, before[client])  # It had an unexported one's address.
            self._forget()
        after = self._served.get(name, {})
        for client, options in wanted.items():
            level = level_of(after[client]) if client in after else None
            if level != (None if options is None else level_of(options)):
                raise DriverError(f"exportfs did not take the change for {client} on {name}.")

    def _put_in_force(self, name: str) -> None:
        """Give every client that is served the options that it has in the files, in one step."""
        if served := self._served.get(name):
            self._export_from_files(next(iter(served)), name)
        self._served.setdefault(name, {})

    def _export_from_files(self, client: str, name: str) -> None:
        """exportfs then gives every other export the files' options too, so that is undone."""
        before = self._served
        # The status also reports faults in other lines of the files.
        self._shell.run("exportfs", _argument(client, name), accept=(0, 1))
        self._forget()
        for other, served in before.items():
            if other != name and self._served.get(other) != served:
                for each, options in reversed(served.items()):  # Each goes to the front.
                    self._export_to(each, other, options)
                self._forget()

    def _export_to(self, client: str, name: str, options: list[str]) -> None:
        self._shell.run("exportfs", "-i", "-o", ",".join(options), _argument(client, name))

    def _write(self, edits: list[Edit]) -> None:
        with ExitStack() as stack:
            stack.callback(self._forget)
            for file in {edit.file for edit in edits}:
                old = self._texts[file]
                new = exports_file.apply(old, [edit for edit in edits if edit.file == file])
                self._editor.replace(file, old, new)

    def _forget(self) -> None:
        for name in ("_texts", "_lines", "_served"):
            vars(self).pop(name, None)

    @cached_property
    def _texts(self) -> dict[str, str]:
        listed = self._shell.script("Listing the exports", _LIST_FILES)
        return self._shell.read_files(*listed.split("\0")[:-1])

    @cached_property
    def _lines(self) -> dict[str, list[Line]]:
        """The lines of all the files, by real directory, as exportfs follows links."""
        parsed = (line for item in self._texts.items() for line in exports_file.parse(*item))
        lines = [line for line in parsed if line.directory.startswith("/")]
        real = paths.resolve(self._shell, [line.directory for line in lines])
        found: dict[str, list[Line]] = {}
        for line in lines:
            found.setdefault(real[line.directory], []).append(line)
        return found

    @cached_property
    def _served(self) -> dict[str, Served]:
        found: dict[str, Served] = {}
        for directory, client, options in _SERVED.findall(self._shell.run("exportfs", "-s")):
            served = found.setdefault(unescape(directory), {})
            served[client or "*"] = options.split(",")
        return found


def _deciding(lines: list[Line]) -> list[tuple[Line, Client]]:
    """Return each client where it is first written, since exportfs passes over a second one."""
    first: dict[str, tuple[Line, Client]] = {}
    for line in lines:
        for each in line.clients:
            first.setdefault(each.name, (line, each))
    return list(first.values())


def _differences(written: Served, in_force: Served) -> Iterator[tuple[str, str]]:
    """Yield each client that is not served as the files say, with the level that it has."""
    for client in {**written, **in_force}:
        level = level_of(in_force[client]) if client in in_force else "nothing"
        if client not in written or (
            not _is_host_name(client) and level != level_of(written[client])
        ):
            yield printable(client), level


def _is_host_name(client: str) -> bool:
    return client_network(client) is None and not re.search(r"[*?\[/]|^@", client)


def _argument(client: str, directory: str) -> str:
    """Return the "CLIENT:DIRECTORY" of exportfs, in which an IPv6 address needs brackets."""
    address, slash, prefix = client.partition("/")
    return f"[{address}]{slash}{prefix}:{directory}" if ":" in address else f"{client}:{directory}"
