"""A client keeps its locks when Ganesha restarts, and no client waits without cause."""

from pathlib import Path

import pytest

from skerry.cli.client import until
from skerry.host import daemons, programs
from skerry.share.drivers.btrfs.nfs import grace
from skerry.share.drivers.btrfs.nfs.syntax import Block
from tests.compute.factories import await_console, console, make_server, take
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.file_clients import server_processes, subvolume_of
from tests.support.scenarios import id_in

# A server tells its clients apart by their host names.
GUEST = """
exec >/dev/console 2>&1
cat /proc/sys/kernel/random/uuid >/proc/sys/kernel/hostname
mount -t nfs4 -o vers={version},addr={address} {export} /mnt && cp /mnt/locker /run || exit
/run/locker /mnt/file &
"""


def kill_ganesha(cloud):
    for process in (killed := server_processes(cloud, "ganesha.nfsd")):
        process.kill()
    daemons.terminate(killed)
    cloud.run_periodic()


def killed(cloud, guests):
    kill_ganesha(cloud)


def down_and_up(cloud, guests):
    """`down` would shut the guests down. Suspended, they stand for clients on other machines."""
    for guest in guests:
        assert take(cloud.demo, guest, "suspend") == "SUSPENDED"
    cloud.down()
    assert not server_processes(cloud, "ganesha.nfsd")
    cloud.restart()
    for guest in reversed(guests):  # The one that wants the lock gets the first chance.
        assert take(cloud.demo, guest, "resume") == "ACTIVE"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "restarts"),
    [
        pytest.param("4.2", [killed], id="killed"),
        pytest.param("4.1", [down_and_up, killed], id="down", marks=pytest.mark.extended),
        pytest.param("4.0", [killed], id="4.0", marks=pytest.mark.extended),
    ],
)
def test_a_lock_is_held_through_a_restart(real_cloud, guest_image, version, restarts):
    user, subnet = real_cloud.demo, make_subnet(real_cloud.demo)
    make.allow(user, share := make.make_share(user, **make.isolated(user, subnet)), subnet["cidr"])
    locker = subvolume_of(real_cloud, share) / "locker"
    programs.run("gcc", "-static", "-o", locker, Path(__file__).with_name("locker.c"))
    export = make.export_of(user, share)
    script = GUEST.format(version=version, address=export.partition(":")[0], export=export)
    common = {
        "imageRef": id_in(make_image(user, guest_image.read_bytes())),
        "networks": [{"uuid": subnet["network_id"]}],
    }
    await_console(user, holder := make_server(user, script, name="holder", **common), "HOLDING")
    await_console(user, rival := make_server(user, script, name="rival", **common), "REFUSED")

    for restart in restarts:
        restart(real_cloud, [holder, rival])
        (log,) = real_cloud.state.path.glob("shares/*/servers/*/nfs/ganesha.log")
        until(lambda: "NOT IN GRACE" in log.read_text(), "the grace period to end")  # noqa: B023
        for guest, word in ((holder, "HOLDING"), (rival, "REFUSED")) * 2:
            await_console(user, guest, word, after=len(console(user, guest)))
    assert "IO-ERROR" not in console(user, holder)
    assert "HOLDING" not in console(user, rival)

    if down_and_up in restarts:  # This takes a lease, so only a long test does it.
        assert take(user, holder, "os-stop") == "SHUTOFF"
        await_console(user, rival, "HOLDING")


def test_a_server_with_no_client_to_wait_for_serves_at_once(real_cloud, add_client):
    """libnfs fails if it is told to wait, and leaves its record behind like a client that died."""
    user, host = real_cloud.demo, add_client()
    make.allow(user, share := make.make_share(user), host.ip)
    kill_ganesha(real_cloud)
    host.write(export := make.export_of(user, share), "note", "at once")
    assert list(real_cloud.state.path.glob("shares/*/servers/*/nfs/recovery/*/*"))
    kill_ganesha(real_cloud)
    assert host.read(export, "note") == "at once"


def test_an_adopted_server_waits_for_the_clients_that_its_administrators_ganesha_had(
    filer, real_cloud, adopt
):
    (main := filer.home / "main.conf").write_text(main.read_text().replace("Graceless = true;", ""))
    adopted = adopt("office/projects")
    (filer.home / "recovery/v4recov/node0/10.0.0.7-(16:Linux NFSv4.2 pc)").mkdir()
    adopted.restart()
    (log,) = real_cloud.state.path.glob("shares/*/servers/*/nfs/ganesha.log")
    until(lambda: "clid count(1)" in log.read_text(), "Ganesha to count its clients", timeout=20)
    assert "NOT IN GRACE" not in log.read_text()


def test_only_skerrys_own_configuration_is_given_a_grace_period():
    def version4(scope):
        return Block("NFSv4", {"Graceless": "true", "Server_Scope": f'"{scope}"'})

    assert grace.turn_on(own := version4("key"), "key")
    assert (own.raw("Graceless"), own.value("Grace_Period")) == (None, "60")
    assert not grace.turn_on(own, "key")
    assert not grace.turn_on(theirs := version4("filer"), "key")
    assert theirs.value("Graceless") == "true"
