"""Skerry reads and edits random configurations, and a real Ganesha judges the result.

To search elsewhere than CI does, set SKERRY_TEST_SEED and run with --extended.
"""

import os
import random
import re
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from skerry.core.errors import DriverError
from skerry.host import btrfs, mounts, namespaces, programs, sandbox
from skerry.share.drivers.btrfs import probes
from skerry.share.drivers.btrfs.nfs import client_blocks, features, probe
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, id_of
from skerry.share.drivers.btrfs.nfs.syntax import Block
from skerry.share.drivers.ledger.records import Entry, SubvolumePath
from skerry.share.drivers.protocol import Rule
from tests.share.drivers.btrfs.nfs.random_configurations import ADDRESSES, DIRECTORIES, Sample

SEED = os.environ.get("SKERRY_TEST_SEED", "1")
INSIDE = Path("/etc/ganesha")
_OFF = dict.fromkeys(("Enable_NLM", "Enable_RQUOTA", "Enable_UDP"), "false")
_CORE = [
    Block("NFS_CORE_PARAM", {"Protocols": "4"} | _OFF | features.core_parameters()),
    Block("NFSv4", {"Graceless": "true", "RecoveryRoot": "/tmp"}),
    Block("NFS_KRB5", {"Active_krb5": "false"}),
]
_LISTED = re.compile(r":Export +(\d+) pseudo \((.*)\) with path \((.*)\) and tag")
_UNSET = "(null)"
_COMPLAINT = re.compile(r"Config [fF]ile \(.*")
# Ganesha passes in silence over a last directive that names nothing, and Skerry does not.
_NAMES_NOTHING = re.compile(r"'%(dir|include)( |\\t|\\x0c)*(#.*)?' is no block")

pytestmark = pytest.mark.root


class Verdict(NamedTuple):
    process: psutil.Process | None  # None if it would not start.
    exports: dict  # The path and the pseudo path, by id.
    complaints: list


class Judge:
    """A Ganesha in a sandbox, in a network namespace that leads nowhere."""

    def __init__(self, home):
        self.namespace, self.files = f"judge-{secrets.token_hex(4)}", home / "files"
        self._home = home

    def build(self):
        namespaces.create(self.namespace)
        added = (f"address add {each} dev lo" for each in ADDRESSES)
        namespaces.configure(self.namespace, "link set dev lo up", *added)
        btrfs.make(self._home / "disk.img", 1 << 30)
        btrfs.mount_top(str(self._home / "disk.img"), self._home / "disk")
        for name in DIRECTORIES:
            (self._home / "disk" / name).mkdir()
        (core := self._home / "core").mkdir()
        (core / "core.conf").write_text("".join(f"{each.render()}\n" for each in _CORE))

    @contextmanager
    def running(self):
        (log := self._home / "core/log").write_bytes(b"")
        binds = {INSIDE: self.files, Path("/srv"): self._home / "disk"}
        binds[Path("/run/core")] = log.parent
        command = [
            *sandbox.prefix(self.namespace, binds, {"/etc/mtab": "/proc/self/mounts"}),
            *("env", "-C", INSIDE, "ganesha.nfsd", "-F", "-N", "INFO", "-L", "/run/core/log"),
            *("-f", INSIDE / "main.conf", "-p", "/run/pid"),
        ]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with psutil.Popen(command, env=programs.ENVIRONMENT, **quiet) as child:
            try:
                programs.wait_for(
                    lambda: child.poll() is not None or b"SERVER INITIALIZED" in log.read_bytes(),
                    "Ganesha to start or end",
                    timeout=120,
                )
                said = log.read_bytes().decode(errors="surrogateescape")
                exports = {int(n): (path, pseudo) for n, pseudo, path in _LISTED.findall(said)}
                exports.pop(0, None)
                process = child.children()[0] if child.poll() is None else None
                yield Verdict(process, exports, _COMPLAINT.findall(said))
            finally:
                # The sandbox ends only once Ganesha has, and so has freed its port.
                with suppress(psutil.NoSuchProcess):
                    for each in child.children() or [child]:
                        each.kill()

    def access(self, export_id, pseudo):
        return [self._level(ip_address(each), export_id, pseudo) for each in ADDRESSES]

    def _level(self, address, export_id, pseudo):
        family = socket.AF_INET if address.version == 4 else socket.AF_INET6
        with namespaces.call_in(self.namespace, lambda: socket.socket(family)) as opened:
            opened.settimeout(60)
            opened.bind((str(address), 0))
            opened.connect((str(address), 2049))
            return probe.access_level(opened, path=pseudo, export_id=export_id)


@pytest.fixture
def judge(tmp_path):
    made = Judge(tmp_path)
    try:
        made.build()
        yield made
    finally:
        namespaces.delete(made.namespace)
        mounts.unmount_below(tmp_path)


def levels(rules):
    found = (probes.rule_for(rules, ip_address(each)) for each in ADDRESSES)
    return [rule.level if rule else "none" for rule in found]


def new_entry(*rules):
    place = SubvolumePath("disk", "path")
    return Entry(
        name="", owner_id=None, protocol="NFS", subvolume=place, size_gib=1, rules=[*rules]
    )


def names_of(export):
    path = re.sub("(?<=.)/+$", "", export.value("Path") or "")
    return id_of(export), path, export.value("Pseudo") or _UNSET


def compare_reading(judge, verdict, config):
    """Return how many exports had clients that rules can express."""
    read = {names_of(each): each for each in config.candidates()}
    served = {(export_id, *names) for export_id, names in verdict.exports.items()}
    # An export that Skerry overlooked could lose its files. One too many only causes doubt.
    assert served <= read.keys()
    assert verdict.complaints or served == set(map(names_of, config.exports().values()))
    compared = 0
    for export_id, path, pseudo in served:
        try:
            client_blocks.read_rules(config, read[export_id, path, pseudo], entry := new_entry())
        except DriverError:
            continue
        if pseudo != _UNSET and not entry.other_clients:
            assert judge.access(export_id, pseudo) == levels(entry.rules), export_id
            compared += 1
    return compared


def edit(chance, judge, config, served):
    """Flatten the files, or change or remove one export. Return what must be served then."""
    export_id, way = chance.choice(sorted(served)), chance.choice(["flatten", "change", "remove"])
    try:
        old = config.export(export_id)
    except DriverError:
        way = "flatten"
    if way == "flatten":
        file, text = config.main, config.flattened()
    elif way == "remove":
        file, text = config.edited(export_id, None)
        del served[export_id]
    else:
        networks = chance.sample(["10.1.0.77", "10.1.0.0/24", "0.0.0.0/0", "::/0", "fd00::1"], 2)
        entry = new_entry(*(Rule("ip", each, chance.choice(["rw", "ro"])) for each in networks))
        children = [*old.blocks("FSAL"), *client_blocks.from_rules(entry, None)]
        file, text = config.edited(export_id, Block(old.name, old.parameters, children))
        served[export_id] = (served[export_id][0], levels(entry.rules))
    file.write_bytes(text.encode(errors="surrogateescape"))
    return served


def observe(judge, verdict):
    return {n: (names, judge.access(n, names[1])) for n, names in verdict.exports.items()}


def play(judge, seed):
    """Return how many exports were compared."""
    chance = random.Random(seed)
    shutil.rmtree(judge.files, ignore_errors=True)
    sample = Sample(chance, judge.files, INSIDE)
    if is_damaged := chance.random() < 0.6:
        sample.damage()
    with judge.running() as verdict:
        assert verdict.process or is_damaged
        if not verdict.process:
            return 0
        try:
            config = Configuration.of(verdict.process)
        except DriverError as error:
            is_faulty = verdict.complaints or _NAMES_NOTHING.search(str(error))
            if is_damaged and is_faulty:
                return 0
            raise
        compared = compare_reading(judge, verdict, config)
        if is_damaged or not verdict.exports:
            return compared
        wanted = edit(chance, judge, config, observe(judge, verdict))
    with judge.running() as verdict:
        assert observe(judge, verdict) == wanted
    return compared


@pytest.mark.timeout(7200)
@pytest.mark.parametrize("count", [40, pytest.param(3000, marks=pytest.mark.extended)])
def test_ganesha_agrees(judge, count):
    compared = 0
    for seed in (f"{SEED}/{number}" for number in range(count)):
        print(seed)  # The last one is the one that failed, and its files are left in `tmp_path`.
        compared += play(judge, seed)
    assert compared > count // 2
