"""A share server that takes its users and groups from slapd."""

import os
import socket

import pytest

from skerry.cli.client import Refused, until
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.share.drivers.btrfs.security import ldap
from tests.share import factories as make
from tests.share.directories import ADDRESS, LDAP, STAFF_GID, UIDS, UnixDirectory
from tests.share.file_clients import client_on_network, nfs_url, server_processes, subvolume_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("secrets_are_kept")]


def readers(host, export, name):
    """Return who can read a file. Each claims only the group of their own."""
    found = []
    for user, uid in (UIDS | {"stranger": 7777}).items():
        try:
            programs.run(*host.enter, "nfs-cat", f"{nfs_url(export, name)}&uid={uid}&gid={uid}")
        except DriverError:
            continue
        found.append(user)
    return found


def test_a_network_in_use_gains_a_directory_and_a_new_password(real_cloud, subnet, tmp_path):
    cloud, user, directory = real_cloud, real_cloud.demo, UnixDirectory(tmp_path / "ldap")
    fields = make.secured(user, subnet)
    nfs, smb = make.make_share(user, **fields), make.make_share(user, share_proto="CIFS", **fields)
    make.allow(user, nfs, subnet["cidr"])
    export, file = make.export_of(user, nfs), subvolume_of(cloud, nfs) / "for-staff"
    file.touch(mode=0o640)
    os.chown(file, 0, STAFF_GID)
    with directory.serving(cloud, subnet), client_on_network(cloud, subnet["network_id"]) as host:
        assert readers(host, export, file.name) == []
        make.add_service(user, fields, LDAP)
        until(lambda: readers(host, export, file.name) == ["alice"], "the group to take effect")

        key = make.allow(user, smb, "alice", kind="user")["access_key"]
        host.write(make.export_of(user, smb), "file", "by alice", ("alice", key))
        assert (subvolume_of(cloud, smb) / "file").stat().st_uid == UIDS["alice"]
        for name, said in {"mallory": "has no user named", "staff": "is a group"}.items():
            with pytest.raises(Refused, match=said):
                make.allow(user, smb, name, kind="user")

        directory.stop()
        directory.set_ldap_password("the next one")
        directory.serve()
        with pytest.raises(Refused, match="wrong password"):
            make.replace_service(user, fields, LDAP)
        make.replace_service(user, fields, LDAP | {"password": "the next one"})
        make.allow(user, smb, "bertha", kind="user")

    cloud.down()
    cloud.restart()
    with directory.serving(cloud, subnet), client_on_network(cloud, subnet["network_id"]) as host:
        (nslcd,) = server_processes(cloud, "nslcd")
        nslcd.kill()
        until(lambda: not server_processes(cloud, "nslcd"), "nslcd to end")
        cloud.run_periodic()
        until(lambda: readers(host, export, file.name) == ["alice"], "the group to take effect")
        assert host.access(make.export_of(user, smb), ("alice", key)) == "rw"


def test_this_machines_own_network_is_not_dialled(real_cloud, subnet):
    user = real_cloud.demo
    with socket.create_server(("127.0.0.1", 0)) as listener:
        own = LDAP | {"server": f"127.0.0.1:{listener.getsockname()[1]}"}
        with pytest.raises(Refused, match="cannot be reached from the share network"):
            make.make_share(user, **make.secured(user, subnet, own))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.extended
def test_ldaps_needs_a_certificate_that_is_trusted(real_cloud, subnet, tmp_path, monkeypatch):
    user, certificate, key = real_cloud.demo, tmp_path / "certificate", tmp_path / "key"
    programs.run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=ldap"),
        *("-addext", f"subjectAltName=IP:{ADDRESS}", "-keyout", key, "-out", certificate),
    )
    with UnixDirectory(tmp_path / "ldap").serving(real_cloud, subnet) as directory:
        directory.stop()
        config = directory.directory / "slapd.conf"
        tls = f"TLSCertificateFile {certificate}\nTLSCertificateKeyFile {key}\n"
        config.write_text(tls + config.read_text())
        directory.start("slapd", "-d", "0", "-h", "ldaps:///", "-f", config, ports=[636])
        fields = make.secured(user, subnet, LDAP | {"server": f"ldaps://{ADDRESS}"})
        with pytest.raises(Refused, match="does not trust its certificate"):
            make.make_share(user, share_proto="CIFS", **fields)
        monkeypatch.setattr(ldap, "_AUTHORITIES", certificate)
        make.allow(user, make.make_share(user, share_proto="CIFS", **fields), "alice", kind="user")
