"""Nodes of neighbouring versions work together, and others are refused with what to do."""

import sys
from types import SimpleNamespace
from typing import Literal

import msgspec
import pytest
import sqlalchemy as sa
from msgspec import Struct, structs

from skerry.compute.drivers.devices import Features, Firmware
from skerry.core.errors import SkerryError, Unavailable
from skerry.host.rpc import client, versions
from tests.cluster import later_release, nodes, rpc_contract
from tests.cluster.test_rpc import example_on, peer  # noqa: F401
from tests.compute.factories import make_server, take
from tests.image.factories import make_image
from tests.share.factories import request_share
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume, request_volume


def test_the_calls_are_those_of_the_present_version(cloud):
    """If a release has this version, raise `VERSION` first. Then run rpc_contract.py."""
    assert rpc_contract.of(cloud.node) == rpc_contract.stored(versions.VERSION)
    if versions.VERSION > 1:
        both = map(rpc_contract.stored, (versions.VERSION - 1, versions.VERSION))
        assert rpc_contract.breaks(*both) == []


class Disk(Struct):
    size: int
    bus: Literal["virtio"] = "virtio"


class Earlier:
    def make(self, disk: Disk) -> Disk:
        return disk


class LaterDisk(Struct):
    size: int
    bus: Literal["virtio", "nvme"] = "virtio"
    label: str | None = None


class Later:
    def make(self, disk: LaterDisk, hurry: bool = False) -> LaterDisk:
        return LaterDisk(disk.size, "nvme", "new")

    def trim(self) -> None: ...


class Incompatible:
    def make(self, volume: Disk, zone: str = "az1") -> Disk: ...


def test_the_contract_tells_additions_from_breaks():
    earlier, later, incompatible = (
        set(rpc_contract.describe_target("t", each)) for each in (Earlier, Later, Incompatible)
    )
    assert rpc_contract.breaks(earlier, later) == []
    assert "removed or changed: t.trim method" in rpc_contract.breaks(later, earlier)
    assert {
        "added without an empty default: t.make.volume",
        "added without an empty default: t.make.zone",
        "removed or changed: t.make.disk map",
    } < set(rpc_contract.breaks(earlier, incompatible))


@pytest.fixture
def call_as(peer, monkeypatch):  # noqa: F811
    """Return a proxy whose calls carry a version that is so many steps from the peer's."""

    def make(kind, steps, exported):
        request = client.Request
        monkeypatch.setattr(client, "Request", lambda own, *rest: request(own + steps, *rest))
        peer.rpc.export("disks", exported)
        return example_on(peer, target="disks", kind=kind)

    return make


def test_an_earlier_node_answers_all_that_it_can_and_names_the_rest(call_as):
    disks = call_as(Later, 1, Earlier())
    assert disks.make(LaterDisk(1), hurry=False) == LaterDisk(1)
    wanted = {
        "'label' in the call make": lambda: disks.make(LaterDisk(1, label="data")),
        "'bus' in the call make": lambda: disks.make(LaterDisk(1, "nvme")),
        "'hurry' in the call make": lambda: disks.make(LaterDisk(1), hurry=True),
        "the call trim": disks.trim,
    }
    for lacking, call in wanted.items():
        with pytest.raises(Unavailable, match=f"peer runs an earlier .* lacks {lacking} .*Upgrade"):
            call()


def test_an_earlier_node_reads_the_answer_of_a_later_one(call_as):
    assert call_as(Earlier, -1, Later()).make(Disk(3)) == Disk(3)


class EarlierHost:
    def boot(self, buses: list[Literal["virtio"]]) -> Literal["running"]:
        return "running"


class LaterHost:
    def boot(self, buses: list[Literal["virtio", "nvme"]]) -> Literal["running", "migrating"]:
        return "migrating"


def test_a_later_choice_in_a_list_of_arguments_is_refused(call_as):
    with pytest.raises(Unavailable, match=r"peer runs an earlier .* lacks .*nvme.*Upgrade"):
        call_as(LaterHost, 1, EarlierHost()).boot(["virtio", "nvme"])


def test_an_answer_that_an_earlier_node_cannot_read_says_to_upgrade_it(call_as):
    with pytest.raises(Unavailable, match=r"cannot read the answer to the call boot.*upgrade"):
        call_as(EarlierHost, -1, LaterHost()).boot([])


def test_a_host_that_offers_a_later_firmware_is_used_without_it(cloud):
    cluster = cloud.node.cluster
    offer = next(each for each in cloud.node.remote_backends.offers() if each["type"] == "compute")
    features = Features(firmware=[Firmware.BIOS, "coreboot"])
    offer |= {"name": "later", "features": msgspec.json.decode(msgspec.json.encode(features))}
    later = structs.replace(cluster.own, id="n2", offers=[offer])
    roster = cluster.roster
    cluster.set_roster(roster._replace(nodes={**roster.nodes, "n2": later}))
    assert cloud.node.compute.hosts["later"].driver.features().firmware == [Firmware.BIOS]
    cluster.set_roster(roster)


@pytest.mark.parametrize("steps", [-2, 2])
def test_a_call_from_two_versions_away_is_refused(call_as, steps):
    with pytest.raises(Unavailable, match=r"too far apart\. Upgrade every node"):
        call_as(Earlier, steps, Earlier()).make(Disk(1))


def test_a_rollback_that_waits_for_an_upgrade_holds_up_no_other(cloud, monkeypatch):
    def require_operation(node, operation):
        raise versions.needs_upgrade(node, operation)

    engine = cloud.node.engine
    with cloud.paused():
        waiting, other = request_volume(cloud.demo), request_share(cloud.demo)
        with cloud.node.db.write() as tx:
            tx.execute(sa.text("DELETE FROM workflow_status WHERE name LIKE '%.create.v1'"))
        with monkeypatch.context() as patch:
            on_earlier_node = SimpleNamespace(node="n0", is_gone=False)
            patch.setitem(engine._backend_of, "volume.create.v1", lambda *_: on_earlier_node)
            patch.setattr(engine, "_peers", SimpleNamespace(require_operation=require_operation))
            engine.reconcile()
    cloud.demo.wait(other, "error")
    assert cloud.demo.get(waiting)["status"] == "creating"
    cloud.run_periodic()
    assert cloud.demo.get(waiting)["status"] == "error"


def upgrade(node, steps):
    node.stop()
    node.program = [sys.executable, "-P", later_release.__file__, str(steps)]
    node.start()


@pytest.mark.slow
def test_a_cluster_is_upgraded_one_node_at_a_time(pair):
    first, second = pair
    with pytest.raises(SkerryError, match=r"node n1 has RPC version \d+ and the node n2 has"):
        upgrade(second, 2)
    upgrade(second, 1)
    first.sees(n2="up")

    for here, there in (pair, reversed(pair)):  # Each guest uses a volume of the other node.
        image_id = id_in(make_image(here.demo))
        volume = make_volume(here.demo, imageRef=image_id, availability_zone=there.zone)
        mapping = {"uuid": id_in(volume), "source_type": "volume", "boot_index": 0}
        server = make_server(
            there.demo, availability_zone=here.zone, block_device_mapping_v2=[mapping]
        )
        assert take(here.demo, server, "os-stop") == "SHUTOFF"

    spare = make_volume(second.demo, availability_zone=first.zone)
    refusal = second.demo.refused(503, "DELETE", spare)
    assert "n1 runs an earlier release" in refusal
    assert "volume.delete.v2. Upgrade that node" in refusal

    upgrade(first, 1)
    first.demo.remove(spare)
    nodes.settle_and_audit(pair)
