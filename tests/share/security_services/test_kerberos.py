"""NFS with Kerberos, from MIT's KDC and from a Windows domain."""

import base64
import shlex
import shutil
from functools import partial

import pytest

from skerry.cli.client import Refused
from skerry.host import daemons
from tests.compute.ssh import workstation
from tests.share import directories
from tests.share import factories as make
from tests.share.directories import (
    ADDRESS,
    KERBEROS,
    LDAP,
    USER_PASSWORD,
    WINDOWS,
    DomainController,
    UnixDirectory,
)
from tests.share.file_clients import server_processes, subvolume_of
from tests.support import manual
from tests.support.scenarios import id_in

pytestmark = pytest.mark.usefixtures("secrets_are_kept")
PAGE, FLAVORS = "docs/security-services.md", ("krb5", "krb5i", "krb5p")


@pytest.mark.slow
def test_a_server_has_its_principal_while_it_lives(real_cloud, subnet, add_client, tmp_path):
    user, host = real_cloud.demo, add_client(subnet["network_id"])
    with UnixDirectory(tmp_path / "kdc").serving(real_cloud, subnet) as kdc:
        fields = make.secured(user, subnet)
        share = make.make_share(user, **fields)
        make.allow(user, share, host.ip)
        assert host.access(by_address := make.export_of(user, share)) == "rw"
        for changes, said in [
            ({"password": "not the password"}, "wrong password"),
            ({"server": None, "dns_ip": ADDRESS}, "has no 'server'"),
            ({"server": f"{ADDRESS}:89"}, "KDC of LAB.EXAMPLE .* cannot be reached"),
        ]:
            with pytest.raises(Refused, match=said):
                make.add_service(user, fields, KERBEROS | changes)

        server = make.server_of(real_cloud.admin, share)
        make.add_service(user, fields, KERBEROS | {"user": "alice", "password": USER_PASSWORD})
        assert "may not manage principals" in user.messages(id_in(server))[0]
        assert host.access(make.export_of(user, share)) == "rw"

        resolver = ("dnsmasq", "--no-daemon", "--conf-file", "--no-resolv", "--no-hosts")
        kdc.start(*resolver, f"--host-record=kdc.lab.example,{ADDRESS}", ports=[53])
        make.add_service(user, fields, KERBEROS | {"server": "kdc.lab.example", "dns_ip": ADDRESS})
        (principal,) = kdc.nfs_principals()
        assert principal == f"nfs/{make.export_of(user, share).partition(':')[0]}@LAB.EXAMPLE"
        assert host.access(by_address) is None

        real_cloud.stop()  # A rebuilt ledger must not lose what keeps other clients out.
        shutil.rmtree(real_cloud.state.path / "shares/alpha/ledger")
        daemons.terminate(server_processes(real_cloud, "ganesha.nfsd"))
        real_cloud.start()
        make.allow(user, later := make.make_share(user, **fields), host.ip)
        assert host.access(user.get(f"{later}/export_locations")[1]["path"]) is None
        user.remove(later)
        (ganesha,) = server_processes(real_cloud, "ganesha.nfsd")
        kdc.run("kinit", "alice", stdin=USER_PASSWORD)
        keytab = f"/proc/{ganesha.pid}/root/etc/krb5.keytab"
        assert "keytab entry valid" in kdc.run("kvno", "-k", keytab, principal)

        user.remove(share)
        real_cloud.admin.remove(server)
        assert kdc.nfs_principals() == []


@pytest.mark.extended
@pytest.mark.timeout(2400)
def test_a_guest_mounts_with_each_flavor(real_cloud, file_server_image, tmp_path):
    with workstation(real_cloud, tmp_path) as desk:
        desk.await_ssh(guest := desk.boot(file_server_image, {}, name="client"))
        with UnixDirectory(tmp_path / "kdc").serving(real_cloud, desk.subnet) as kdc:
            assert use(real_cloud, desk, guest, kdc, KERBEROS, LDAP) == directories.UIDS["alice"]
        with DomainController(tmp_path / "dc").serving(real_cloud, desk.subnet) as controller:
            services = WINDOWS, WINDOWS | {"type": "kerberos"}
            assert use(real_cloud, desk, guest, controller, *services) > 1_000_000_000


def use(cloud, desk, guest, directory, *services):
    """Make a guest a client of a realm, and use a new share. Return the uid of alice's files."""
    user, run = cloud.demo, partial(desk.run, guest)
    share = make.make_share(user, **make.secured(user, desk.subnet, *services))
    rule = make.allow(user, share, desk.address_of(guest))
    by_name, by_address = (each["path"] for each in user.get(f"{share}/export_locations"))
    settings = directories.krb5_conf(services[0]["domain"].upper())
    keys = base64.b64encode(directory.keytab_of("client")).decode()
    run(f"echo {shlex.quote(settings)} | sudo tee /etc/krb5.conf; kdestroy")
    run(f"echo {keys} | base64 -d | sudo tee /etc/krb5.keytab >/dev/null")
    run(f"echo {by_address.partition(':')[0]} {by_name.partition(':')[0]} | sudo tee -a /etc/hosts")
    (commands,) = [each for each in manual.blocks(PAGE) if "sec=krb5p" in each]

    def mount(flavor):
        return f"nfs_path={by_name}\n{commands.replace('krb5p', flavor)}"

    def refusal(script):
        return run(f"if ({script}) 2>&1; then exit 1; fi")

    run(mount("krb5p"))
    assert "cannot" in refusal("ls /mnt/nfs")  # Without a ticket.
    run(f"echo {USER_PASSWORD} | kinit alice")
    for flavor in FLAVORS:
        run(f"sudo umount /mnt/nfs; {mount(flavor)}")
        assert f"sec={flavor}," in run("findmnt -no OPTIONS /mnt/nfs")
        run(f"umask 077; head -c 3000000 /dev/urandom >/mnt/nfs/{flavor}; sync")
    written = [path.stat() for path in subvolume_of(cloud, share).glob("krb5*")]
    assert [each.st_size for each in written] == [3_000_000] * 3

    daemons.terminate(server_processes(cloud, "ganesha.nfsd"))
    cloud.run_periodic()
    assert run("echo again >/mnt/nfs/new; sync; cat /mnt/nfs/new") == "again"

    run(f"sudo umount /mnt/nfs; echo {USER_PASSWORD} | kinit bertha; {mount('krb5p')}")
    assert run("ls /mnt/nfs").split() == [*FLAVORS, "new"]
    assert "Permission denied" in refusal("head -c 1 /mnt/nfs/krb5")
    run("sudo umount /mnt/nfs")
    assert "mount.nfs4:" in refusal(mount("sys"))
    make.deny(user, share, rule)
    assert "mount.nfs4:" in refusal(mount("krb5p"))
    (uid,) = {each.st_uid for each in written}
    return uid
