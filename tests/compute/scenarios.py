"""One scenario for each compute operation, for the harness in tests/test_operations.py."""

from functools import partial

from skerry.compute import operations
from skerry.compute.guests.lookup import local_servers
from skerry.compute.interfaces.attach import NewInterface
from skerry.compute.interfaces.attach import attach_interface as admit_interface
from skerry.compute.servers.sync_power_state import sync_power_state
from skerry.compute.tables import INTERFACES
from skerry.core.context import Caller, Context
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import ATTACHMENTS
from tests.compute.factories import (
    SERVERS,
    at,
    attach,
    attach_shares,
    force_down,
    make_server,
    request_server,
    root_volume,
    start_move,
    take,
)
from tests.image.factories import make_image
from tests.network.factories import make_port, make_subnet
from tests.share.factories import make_share
from tests.support.scenarios import GONE, acting, deleting, id_in, removing, scenario
from tests.volume.factories import make_volume

_DISCARD = deleting(SERVERS)
_BIGGER = {"flavorRef": "1"}
_NO_OFFLOADING = "compute.shelved_offload_time=-1"


def _after(*earlier, does, body=None, ends, operation, settings=()):
    """Describe an operation that one action starts, on a server that has been through others."""

    @scenario(operation, ends=ends, discard=_DISCARD, settings=settings)
    def arrange(cloud):
        server = make_server(cloud.demo)
        for action in earlier:
            take(cloud.demo, server, action, _BIGGER if action == "resize" else None)
        return acting(cloud.admin, server, does, body)

    return arrange


stop = _after(does="os-stop", ends="stopped", operation=operations.stop_server_operation)
start = _after(
    "os-stop", does="os-start", ends="active", operation=operations.start_server_operation
)
reboot = _after(
    does="reboot",
    body={"type": "SOFT"},
    ends="active",
    operation=operations.reboot_server_operation,
)
hard_reboot = _after(
    "suspend",
    does="reboot",
    body={"type": "HARD"},
    ends="active",
    operation=operations.hard_reboot_server_operation,
)
pause = _after(does="pause", ends="paused", operation=operations.pause_server_operation)
unpause = _after(
    "pause", does="unpause", ends="active", operation=operations.unpause_server_operation
)
suspend = _after(does="suspend", ends="suspended", operation=operations.suspend_server_operation)
resume = _after(
    "suspend", does="resume", ends="active", operation=operations.resume_server_operation
)
rescue = _after(does="rescue", ends="rescued", operation=operations.rescue_server_operation)
unrescue = _after(
    "rescue", does="unrescue", ends="active", operation=operations.unrescue_server_operation
)
resize = _after(
    does="resize", body=_BIGGER, ends="resized", operation=operations.resize_server_operation
)
confirm = _after(
    "resize", does="confirmResize", ends="active", operation=operations.confirm_resize_operation
)
revert = _after(
    "resize", does="revertResize", ends="active", operation=operations.revert_resize_operation
)
shelve = _after(
    does="shelve", ends="shelved_offloaded", operation=operations.shelve_server_operation
)
unshelve = _after(
    "shelve", does="unshelve", ends="active", operation=operations.unshelve_server_operation
)
offload = _after(
    "shelve",
    does="shelveOffload",
    ends="shelved_offloaded",
    operation=operations.offload_server_operation,
    settings=[_NO_OFFLOADING],
)
snapshot = _after(
    does="createImage",
    body={"name": "copy"},
    ends="active",
    operation=operations.snapshot_server_operation,
)
backup = _after(
    does="createBackup",
    body={"name": "copy", "backup_type": "daily", "rotation": 1},
    ends="active",
    operation=operations.backup_server_operation,
)


@scenario(operations.create_server_operation, ends="active", discard=_DISCARD)
def create(cloud):
    blank = {"source_type": "blank", "destination_type": "volume", "volume_size": 1}
    disks = [root_volume(cloud.demo), blank]
    return lambda: id_in(request_server(cloud.demo, block_device_mapping_v2=disks))


@scenario(operations.create_server_operation, ends="active", discard=_DISCARD)
def create_without_volumes(cloud):
    image = id_in(make_image(cloud.demo))
    return lambda: id_in(request_server(cloud.demo, imageRef=image))


@scenario(operations.delete_server_operation, ends=GONE, discard=_DISCARD)
def delete(cloud):
    server = make_server(cloud.demo, block_device_mapping_v2=[root_volume(cloud.demo)])
    take(cloud.admin, server, "migrate")
    return removing(cloud.demo, server)


@scenario(operations.rebuild_server_operation, ends="active", discard=_DISCARD)
def rebuild(cloud):
    image = {"imageRef": id_in(make_image(cloud.demo))}
    return acting(cloud.demo, make_server(cloud.demo), "rebuild", image)


@scenario(operations.rebuild_on_volume_operation, ends="active", discard=_DISCARD)
def rebuild_on_volume(cloud):
    server = make_server(cloud.demo, block_device_mapping_v2=[root_volume(cloud.demo)])
    image = {"imageRef": id_in(make_image(cloud.demo))}
    return acting(at(cloud.demo, "2.93"), server, "rebuild", image)


@scenario(operations.clean_up_server_operation, ends="stopped", discard=_DISCARD)
def guest_halts_itself(cloud):
    server_id = id_in(make_server(cloud.demo, availability_zone="az1"))

    def act():
        service = cloud.node.compute
        service.hypervisor("host1").press_power_button(server_id)
        (found,) = [each for each in local_servers(service) if each[0].id == server_id]
        sync_power_state(service, *found, set())
        return server_id

    return act


def _attachment(cloud, attachment_id=None, server=None):
    with cloud.node.db.read() as tx:
        if server:
            return attached_volumes(tx, id_in(server))[0][0]
        return ATTACHMENTS.find(tx, attachment_id)


def _delete_its_server(cloud, attachment_id):
    if attachment := _attachment(cloud, attachment_id):
        _DISCARD(cloud, attachment.server_id)


def _newest_volume(cloud, _):
    return cloud.demo.get("/volume/v3/volumes")[0]["id"]


@scenario(
    operations.attach_volume_operation,
    ends="attached",
    discard=_delete_its_server,
    subject=_newest_volume,
)
def attach_volume(cloud):
    server, volume = make_server(cloud.demo), make_volume(cloud.demo)

    def act():
        with cloud.node.engine.locks.hold(id_in(server)):  # It may fail, and be gone, at once.
            cloud.demo.post(
                f"{server}/os-volume_attachments", volumeAttachment={"volumeId": id_in(volume)}
            )
            return _attachment(cloud, server=server).id

    return act


@scenario(
    operations.detach_volume_operation,
    ends=GONE,
    discard=_delete_its_server,
    subject=_newest_volume,
)
def detach_volume(cloud):
    data = {"source_type": "volume", "uuid": id_in(make_volume(cloud.demo))}
    image = id_in(make_image(cloud.demo))
    server = make_server(cloud.demo, imageRef=image, block_device_mapping_v2=[data])
    attachment = _attachment(cloud, server=server)

    def act():
        cloud.demo.request("DELETE", f"{server}/os-volume_attachments/{attachment.volume_id}")
        return attachment.id

    return act


def _live_migrating(cloud):
    server = make_server(cloud.demo)
    attach(cloud.demo, server, make_volume(cloud.demo))
    body = {"host": None, "block_migration": True, "disk_over_commit": True}
    return acting(cloud.admin, server, "os-migrateLive", body)


live_migrate = scenario(operations.live_migrate_operation, ends="active", discard=_DISCARD)(
    _live_migrating
)
arrive = scenario(operations.arrive_operation, ends="active", discard=_DISCARD)(_live_migrating)


@scenario(operations.live_migrate_operation, ends="active", discard=_DISCARD)
def live_migrate_with_share(cloud):
    attach_shares(cloud.demo, server := make_server(cloud.demo), make_share(cloud.demo))
    return partial(start_move, cloud, server)


@scenario(operations.evacuate_server_operation, ends="active", discard=_DISCARD, alone=True)
def evacuate(cloud):
    force_down(cloud.admin, "host1", False)
    server = make_server(cloud.demo, availability_zone="az1")
    force_down(cloud.admin, "host1")
    return acting(cloud.admin, server, "evacuate", {"host": "host2", "onSharedStorage": False})


def _delete_server_of_interface(cloud, port_id):
    with cloud.node.db.read() as tx:
        interface = INTERFACES.find(tx, port_id)
    if interface:
        _DISCARD(cloud, interface.server_id)


@scenario(
    operations.attach_interface_operation, ends="attached", discard=_delete_server_of_interface
)
def attach_interface(cloud):
    server, port = make_server(cloud.demo), make_port(cloud.demo, make_subnet(cloud.demo))

    def act():
        # The reply would wait for the operation, so this admits it with no request.
        with cloud.node.db.write(follow_up=False) as tx:
            ctx = Context(cloud.node.compute, tx, Caller(project_id=cloud.demo.project_id))
            return admit_interface(ctx, id_in(server), NewInterface(port_id=port["id"])).id

    return act


@scenario(operations.detach_interface_operation, ends=GONE, discard=_delete_server_of_interface)
def detach_interface(cloud):
    (interface,) = cloud.demo.get(path := f"{make_server(cloud.demo)}/os-interface")
    return removing(cloud.demo, f"{path}/{interface['port_id']}")
