"""A foreign Samba's shares, and the changes to them that its running smbd takes on."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property

from skerry.core.errors import DriverError, Refusal
from skerry.host.log_summary import gist
from skerry.host.shell import Editor, Shell, printable
from skerry.share.drivers.foreign import ForeignExport, Settings, network_of
from skerry.share.drivers.protocol import PER_USER, Rule
from skerry.share.drivers.samba import clients
from skerry.share.drivers.samba.clients import CLOSED, PARAMETERS, Clients
from skerry.share.drivers.samba.files import ConfigFiles, fold, squeeze

# Every user of a share that Skerry made may change every file, as in the built-in driver.
_NEW_SHARE = {"force create mode": "0666", "force directory mode": "0777"}
_RESERVED_NAMES = ("global", "globals", "homes", "printers", "ipc$")
_MISREAD = re.compile(r'[%"\\\x00-\x1f]|^\s|\s$|\s\s|^$')
_BOOLEANS = ("available", "read only", "guest ok", "guest only", "printable")
# A process handles its messages in order, so its answer to a ping shows that it has acted. The
# first process passes a reload on to the others. One that has ended meanwhile needs nothing more.
# A reload keeps a share that is in use, so another follows when the share has been closed.
_RELOAD = """
control() { smbcontrol -s "$config" --timeout 20 -- "$@"; }
config=$1 message=$2 share=$3; shift 3
control smbd reload-config
control smbd ping
for pid; do
  { control "$pid" "$message" "$share" && control "$pid" reload-config && control "$pid" ping; } ||
    [ ! -d "/proc/$pid" ]
done
"""
_DEFAULT_CONFIG = "smbd --build-options | sed -n 's/^ *CONFIGFILE: //p'"
_IS_MEMBER = """
id --groups --name -z -- "$1" 2>/dev/null | grep -qzixF -- "$2" ||
  getent netgroup -- "$2" '*' "$1" '*' | grep -q '= 1$'
"""
_USER_SHARES = """[ ! -d "$1" ] || find "$1" -type f -exec sed -n 's/^path=//p' {} +"""

Sections = dict[str, dict[str, str]]


class ForeignSamba:
    """A `ForeignDaemon`. It remembers what it has read, so make one for each piece of work."""

    def __init__(self, shell: Shell, editor: Editor, config: str | None = None) -> None:
        """Without `config`, it has the file that its smbd was built to read."""
        self._shell, self._editor = shell, editor
        self._config = config or default_config(shell)
        self._members: dict[tuple[str, str], bool] = {}

    @property
    def domain(self) -> str | None:
        """The Active Directory realm that it is a member or a controller of."""
        return None if self._is_standalone else self._sections["global"]["realm"].lower() or None

    @property
    def files(self) -> list[str]:
        """Its configuration, the main file first."""
        return self._files.paths

    @property
    def pid(self) -> int:
        """The id of the smbd that gets the messages for this configuration."""
        answer = self._shell.run("smbcontrol", "-s", self._config, "--timeout=20", "smbd", "ping")
        return int(answer.split()[-1])

    def parameter(self, key: str) -> str:
        """Return a global parameter, by the name that testparm gives it."""
        return self._sections["global"].get(key, "")

    def exports(self) -> dict[str, ForeignExport]:
        return {name: self._export(name) for name in self._share_names()}

    def export(self, name: str) -> ForeignExport | None:
        return self._export(found) if (found := self._find(name)) else None

    def directories(self) -> dict[str, str]:
        """Return by name the directory of each share that has the same for every client."""
        paths = ((name, self._value(name, "path")) for name in self._share_names())
        return {name: path for name, path in paths if path.startswith("/") and "%" not in path}

    def other_directories(self) -> Iterator[tuple[str, str]]:
        """Yield what is served without a share of a fixed path, each with its directory.

        Of a path with a substitution, that is the part which is the same for every client.
        """
        for name in self._share_names():
            path = self._settings(name)["path"]
            if "%" in path and not path.startswith("%H"):
                yield f"[{name}]", path.partition("%")[0].rpartition("/")[0] or "/"
            elif "%" in path or (fold(name) == "homes" and not path):
                accounts = self._shell.run("pdbedit", "-s", self._config, "--list").splitlines()
                users = [line.partition(":")[0] for line in accounts]
                found = self._shell.run("getent", "passwd", "--", *users, accept=(0, 2))
                homes = (line.split(":")[5] for line in found.splitlines() if users)
                yield from ((f"[{name}]", home) for home in homes if home)
        if (found_in := self._sections["global"])["usershare max shares"] != "0":
            listed = self._shell.script("Samba", _USER_SHARES, found_in["usershare path"])
            yield from (("a user's own SMB share", path) for path in listed.splitlines())

    def add(self, name: str, directory: str) -> None:
        if (taken := self._find(name)) and self._settings(taken)["path"] == directory:
            return self._reload()
        if taken or squeeze(name) in _RESERVED_NAMES:
            raise Refusal(f"Samba has the name {name} already.")
        if _MISREAD.search(name) or _MISREAD.search(directory) or re.search(r"[][/*]", name):
            raise Refusal(f"Samba cannot serve '{directory}' under the name '{name}'.")
        wanted = {"path": directory, "read only": "no", "guest only": "no"} | CLOSED
        # It inherits no clients. The hosts of [global] are a limit in any case.
        wanted |= dict.fromkeys(("read list", "write list", "hosts allow", "hosts deny"), "")
        self._write(self._files.with_section(name, wanted | _NEW_SHARE), name, wanted)
        return self._reload()

    def remove(self, name: str) -> None:
        if self._find(name):
            self._write(self._files.without_section(name), name, None)
        self.disconnect(name)

    def allow(self, name: str, rule: Rule) -> None:
        changes = self._clients(name).allowing(rule)
        if changes and rule.kind == "user":
            self._require_account(rule.to)
        elif changes:
            self._require_admitted_globally(rule)
        self._change(name, changes)
        if rule.kind == "user":  # They may have had the other level, through a group.
            return self._close_changed(name, rule.to)
        return self._reload()

    def change_level(self, name: str, rule: Rule) -> None:
        self.allow(name, rule)

    def deny(self, name: str, rule: Rule) -> None:
        if not self._find(name):
            return self.remove(name)
        self._change(name, self._clients(name).denying(rule))
        if (left := self._clients(name)).is_closed:
            return self.disconnect(name)
        if rule.kind == "user":
            return self._close_changed(name, rule.to)
        # Samba compares a client's address with the lists only when the client connects.
        self._reload()
        admitted = [network_of(each.to) for each in left.rules if each.kind == "ip"]
        closing = [
            pid
            for pid, client in self._connections(name).items()
            if _may_be_in(client, rule.to) and not any(_is_in(client, str(n)) for n in admitted)
        ]
        return self._reload("close-share", name, closing)

    def write_access(self, name: str) -> Settings:
        return {key: self._settings(name)[key] for key in ("read only", "write list")}

    def write_access_with(self, name: str, write_access: Settings, rule: Rule) -> Settings:
        """Return what `thaw` needs if a frozen share gains a rule, which admits only to read."""
        if rule.kind == "user":
            writers = clients.words(clients.without(write_access["write list"], rule.to))
            writers += [rule.to] * (rule.level == "rw")
            return write_access | {"write list": clients.joined(writers)}
        changes = Clients(self._settings(name) | write_access, self._is_member).allowing(rule)
        return {key: changes.get(key, value) for key, value in write_access.items()}

    def freeze(self, name: str) -> None:
        self._change(name, {"read only": "yes", "write list": ""})
        self.disconnect(name)

    def thaw(self, name: str, write_access: Settings, denied: Sequence[Rule] = ()) -> None:
        writers = write_access["write list"]
        for rule in denied:
            writers = clients.without(writers, rule.to)
        self._change(name, write_access | {"write list": writers})
        self.disconnect(name)

    def disconnect(self, name: str) -> None:
        """Close every connection to a share."""
        self._reload()  # Or a client could connect after the list has been taken.
        if pids := self._connections(name):
            self._reload("close-share", name, pids)

    def _export(self, name: str) -> ForeignExport:
        settings, admitted = self._settings(name), self._clients(name)
        obstacle = None
        if fold(name) == "homes" or "%" in settings["path"]:
            obstacle = PER_USER
        elif not settings["path"].startswith("/"):
            obstacle = "It has no absolute path."
        elif settings["available"] == "no" and not admitted.is_closed:
            obstacle = "Samba does not serve it, since it has 'available = no'."
        elif not self._files.has_section(name):
            obstacle = "It is in Samba's registry, or in a file whose name depends on the client."
        elif (text := name + "".join(settings.values())) != printable(text):
            obstacle = "Its name or its settings are not UTF-8."
        included = (f"include = {path}" for path in self._files.includes_by_client(name))
        others = [*admitted.others(), *included]
        return ForeignExport(name, settings["path"], settings, admitted.rules, others, obstacle)

    def _share_names(self) -> list[str]:
        """Return the shares of files. Those of printers and their drivers are none of Skerry's."""
        return [
            name
            for name in self._sections
            if name != "global"
            and fold(name) != "print$"
            and self._value(name, "printable") == "no"
        ]

    def _find(self, name: str) -> str | None:
        return next((each for each in self._sections if fold(each) == fold(name)), None)

    def _settings(self, name: str) -> Settings:
        if (found := self._find(name)) is None:
            raise Refusal(f"Samba no longer has the share [{name}].")
        return {key: self._value(found, key) for key in PARAMETERS}

    def _value(self, section: str, key: str) -> str:
        value = self._sections[section].get(key, self._sections["global"].get(key, ""))
        return value.lower() if key in _BOOLEANS else value

    def _clients(self, name: str) -> Clients:
        return Clients(self._settings(name), self._is_member)

    def _is_member(self, user: str, group: str) -> bool:
        """Samba tries a user's name in lower case too, and a group's name as a netgroup's."""
        if (user, group) not in self._members:
            self._members[user, group] = any(
                not self._shell.capture(
                    ["sh", "-c", _IS_MEMBER, "sh", each, group], b"", 60
                ).returncode
                for each in dict.fromkeys((user, user.lower()))
            )
        return self._members[user, group]

    @property
    def _is_standalone(self) -> bool:
        is_plain = self.parameter("server role") in ("auto", "standalone server")
        return is_plain and self.parameter("security").lower() in ("auto", "user")

    def _require_account(self, user: str) -> None:
        """Skerry makes no account, since one would also open shares that Skerry does not manage."""
        listed = self._shell.run("pdbedit", "-s", self._config, "--list")
        if user.lower() in (line.partition(":")[0].lower() for line in listed.splitlines()):
            return
        if self._is_standalone or not self._uid_of(user):
            raise Refusal(
                f"The file server has no account '{user}'. Its administrator makes one with "
                "useradd and `smbpasswd -a`."
            )

    def _uid_of(self, user: str) -> str | None:
        names = dict.fromkeys((user, user.lower()))
        found = self._shell.run("getent", "passwd", "--", *names, accept=(0, 2))
        return found.split(":")[2] if found else None

    def _require_admitted_globally(self, rule: Rule) -> None:
        hosts = self._sections["global"]["hosts allow"]
        networks = [clients.host_network(each) for each in clients.words(hosts)]
        if networks and all(networks) and not any(_is_in(rule.to, str(n)) for n in networks):
            raise Refusal(f"Samba turns {rule.to} away from every share: 'hosts allow = {hosts}'.")

    def _change(self, name: str, parameters: Settings) -> None:
        present = self._settings(name)
        if changes := {k: v for k, v in parameters.items() if not _is_same(k, present[k], v)}:
            self._write(self._files.with_parameters(name, changes), name, present | changes)

    def _write(self, texts: Mapping[str, str], name: str, wanted: Settings | None) -> None:
        """Edit files, and put them back unless only this share has changed, and as `wanted`."""

        def others(sections: Sections) -> Sections:
            # testparm shows an `include` in the section that happens to be open there.
            return {
                section: {key: value for key, value in values.items() if key != "include"}
                for section, values in sections.items()
                if fold(section) != fold(name)
            }

        before, old = others(self._sections), self._files.texts
        with ExitStack() as undo:
            undo.callback(self._forget)
            for path, text in texts.items():
                self._editor.replace(path, old[path], text)
                undo.callback(self._editor.replace, path, text, old[path])
            self._forget()
            after = others(self._sections)
            if changed := [s for s in {**before, **after} if before.get(s) != after.get(s)]:
                raise Refusal(f"That would also change [{changed[0]}], which copies from [{name}].")
            if wanted is None and self._find(name):
                raise Refusal(f"Samba also has [{name}] from somewhere other than its files.")
            for key, value in (wanted or {}).items():
                if not _is_same(key, self._settings(name)[key], value):
                    raise Refusal(f"Something else in Samba's files overrides '{key}' of [{name}].")
            undo.pop_all()

    def _close_changed(self, name: str, user: str) -> None:
        """Disconnect a user whose access has changed, and nobody else."""
        self._reload()
        pids, settings = set(self._connections(name)), self._settings(name)
        if pids and (uid := self._uid_of(user)):
            listed = self._shell.run("smbstatus", "-s", self._config, "--processes", "--numeric")
            pids &= set(re.findall(rf"(?m)^(\d+) +{uid} ", listed))
        # Samba would judge the forced account in the user's place.
        is_forced = settings["force user"] or settings["force group"]
        if pids:
            self._reload("close-share" if is_forced else "close-denied-share", name, pids)

    def _reload(self, message: str = "", name: str = "", pids: Collection[str] = ()) -> None:
        """Make smbd read its files, and send some of its processes a message about a share."""
        arguments, timeout = (self._config, message, name, *pids), 60 + 20 * len(pids)
        self._shell.script("Reloading Samba", _RELOAD, *arguments, timeout=timeout)

    def _connections(self, name: str) -> dict[str, str]:
        """Return the address of each client of a share, by the id of its process."""
        listed = self._shell.run("smbstatus", "-s", self._config, "--shares")
        # The date that follows keeps a share named "scans 2" from being read as "scans".
        return dict(re.findall(rf"(?im)^{re.escape(name)} +(\d+) +(\S+) +\w{{3}} \w{{3}} ", listed))

    def _forget(self) -> None:
        for name in ("_sections", "_files"):
            vars(self).pop(name, None)

    @cached_property
    def _files(self) -> ConfigFiles:
        return ConfigFiles(self._config, self._shell.read_files)

    @cached_property
    def _sections(self) -> Sections:
        """What testparm says: every parameter in `global`, and in a share those that differ."""
        done = self._shell.capture(["testparm", "-s", "--verbose", self._config], b"", 60)
        sections: Sections = {}
        section: dict[str, str] = {}
        for line in os.fsdecode(done.stdout).split("\n"):
            if line.startswith("["):
                section = sections[line[1:-1]] = {}
            elif line.startswith("\t"):
                key, _, value = line.partition("=")
                section[key.strip()] = value.strip()
        if "global" not in sections:  # Its status also reports mere doubts about the settings.
            reason = gist(done.stderr.decode(errors="replace"))
            raise DriverError(f"Samba cannot read {self._config}: {reason}")
        return sections


def default_config(shell: Shell) -> str:
    return shell.script("Samba", _DEFAULT_CONFIG).strip()


def _is_same(key: str, first: str, second: str) -> bool:
    return first == second if key == "path" else clients.words(first) == clients.words(second)


def _is_in(client: str, network: str) -> bool:
    inner, outer = network_of(client), network_of(network)
    return bool(inner and outer and inner.overlaps(outer) and inner.prefixlen >= outer.prefixlen)


def _may_be_in(client: str, network: str) -> bool:
    """smbstatus gives some clients by name, and a rule for every host covers IPv6 too."""
    return network_of(client) is None or network.endswith("/0") or _is_in(client, network)
