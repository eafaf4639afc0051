"""What users write stays text, and reaches no program that could take it for more."""

from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from skerry.host import namespaces, programs
from skerry.host.machine import Machine
from tests.share.factories import allow, make_share
from tests.support import routes

MARK = "zqmark"
HOSTILE = f"{MARK}\"'a,b=c;}}\n[global]\r\n%s%U $(x) ../../{MARK} \\ Ä名😀\u202e"
ONE_LINE = "".join(filter(str.isprintable, HOSTILE))
SHOWN = {
    "image": ["/image/v2/images/{image_id}"],
    "network": ["/network/v2.0/networks/{network_id}", "/network/v2.0/ports/{port_id}"],
    "volume": ["/volume/v3/volumes/{volume_id}", "/volume/v3/snapshots/{snapshot_id}"],
    "share": ["/share/v2/shares/{share_id}", "/share/v2/security-services/{service_id}"],
    "compute": ["/compute/v2.1/servers/{server_id}"],
}


def test_names_in_any_script_come_back_as_they_were_sent(cloud_on_each_database):
    demo = cloud_on_each_database.demo
    furnished = routes.furnish(cloud_on_each_database, demo, HOSTILE)
    for package, paths in SHOWN.items():
        for path in paths:
            shown = demo.get(path.format_map(furnished[package]))
            assert shown["name"] == (ONE_LINE if package == "compute" else HOSTILE)
            assert shown.get("metadata", {"key": HOSTILE}) == {"key": HOSTILE}
    assert len(demo.get("/network/v2.0/networks", name=HOSTILE)) == 1


@pytest.mark.slow
@pytest.mark.root
@pytest.mark.parametrize("driver", ["qemu", pytest.param("libvirt", marks=pytest.mark.extended)])
def test_no_daemon_is_given_a_name_or_a_property(open_cloud, driver):
    with open_cloud(
        *(f"compute.hosts.host{n}.driver={driver}" for n in (1, 2)), simulate=False
    ) as cloud:
        given = what_daemons_are_given(cloud)
    assert any("<domain" in text for text in given) == (driver == "libvirt")
    assert [text for text in given if MARK in text] == []


def what_daemons_are_given(real_cloud):
    demo, state_dir = real_cloud.demo, real_cloud.state.path
    routes.furnish(real_cloud, demo, HOSTILE)
    share = make_share(demo, share_proto="CIFS", name=HOSTILE, description=HOSTILE)
    allow(demo, share, "ada.lovelace", kind="user")
    for kind, target in (("user", f"ada\n[{MARK}]"), ("ip", f"10.0.0.1; }} {MARK}")):
        wanted = {"access_type": kind, "access_to": target}
        demo.refused(400, "POST", f"{share}/action", allow_access=wanted)

    machine = Machine(state_dir)
    daemons = {each for group in machine.daemons().running().values() for each in group}
    for daemon in tuple(daemons):
        with suppress(psutil.NoSuchProcess):  # smbd has a process for each connection.
            daemons.update(daemon.children(recursive=True))
    given, guests = [], []
    for daemon in daemons:
        with suppress(psutil.NoSuchProcess):
            given.append(" ".join(daemon.cmdline()))
            guests += [daemon] if daemon.name().startswith("qemu-system") else []
    configurations = [path for path in state_dir.rglob("*") if path.suffix in (".conf", ".xml")]
    assert {"ganesha.conf", "smb.conf", "dnsmasq.conf"} <= {path.name for path in configurations}
    (guest,) = guests
    assert guest.uids().effective != 0
    assert "Seccomp:\t2" in Path(f"/proc/{guest.pid}/status").read_text()
    given += [path.read_text() for path in configurations]
    given += [str(path) for path in state_dir.rglob("*")]
    for namespace in namespaces.names(machine.tag):
        given.append(programs.run(*namespaces.enter(namespace), "nft", "list", "ruleset"))
    return given
