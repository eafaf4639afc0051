"""Creating servers and acting on them through the API."""

import base64
import copy

from skerry.cli.client import Refused, until
from skerry.compute.servers.live_migrate import get_movable_server, start_live_migration
from skerry.core.context import Caller, Context
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.support.scenarios import id_in
from tests.volume.factories import make_volume

SERVERS = "/compute/v2.1/servers"


def at(user, version):
    """Return a client for the same user that asks for a microversion."""
    client = copy.copy(user)
    client.http = copy.copy(user.http)
    client.http.headers = {**user.http.headers, "x-openstack-nova-api-version": version}
    return client


def request_server(user, script=None, **fields):
    """Return the path of a server that has been accepted. `script` is its user data."""
    fields = {"name": "guest", "flavorRef": "84"} | fields
    if "networks" not in fields:
        fields["networks"] = [{"uuid": make_subnet(user)["network_id"]}]
    if not fields.keys() & {"imageRef", "block_device_mapping_v2"}:
        fields["imageRef"] = id_in(make_image(user))
    if script:
        fields["user_data"] = base64.b64encode(script.encode()).decode()
    return f"{SERVERS}/{user.post(SERVERS, server=fields)['id']}"


def make_server(user, script=None, **fields):
    user.wait(path := request_server(user, script, **fields), "ACTIVE")
    return path


def root_volume(user, image=None):
    """Return the mapping of a new volume that a server can boot from."""
    volume = make_volume(user, imageRef=id_in(image or make_image(user)))
    root = {"source_type": "volume", "boot_index": 0, "delete_on_termination": True}
    return root | {"uuid": id_in(volume)}


def at_rest(user, server):
    """Return a server's view once it has no task."""
    until(lambda: not user.get(server)["OS-EXT-STS:task_state"], "the server's task to end")
    return user.get(server)


def take(user, server, action, body=None):
    """Post an action, and return the status that it leaves the server in."""
    user.act(server, action, body)
    return at_rest(user, server)["status"]


def shutdowns(user, server):
    return user.get(f"/skerry/v1/servers/{id_in(server)}/shutdowns")


def actions(user, server):
    """Return a server's action records, newest first."""
    return user.get(f"{server}/os-instance-actions")


def attach(user, server, volume):
    """Return the attachment's view once the volume is in use."""
    wanted = {"volumeId": id_in(volume)}
    attachment = user.post(f"{server}/os-volume_attachments", volumeAttachment=wanted)
    user.wait(volume, "in-use")
    return attachment


def console(user, server):
    return user.act(server, "os-getConsoleOutput", {})


def await_console(user, server, mark, after=0):
    """Return what the guest has printed from position `after`, once that holds `mark`."""
    try:
        until(lambda: mark in console(user, server)[after:], f"the guest to print {mark}")
    except Refused as error:
        error.add_note(f"Its console ends: {console(user, server)[-1500:]}")
        raise
    return console(user, server)[after:]


def live_migration(host=None, **fields):
    """Return the body of the action, from 2.25 on."""
    return {"os-migrateLive": {"host": host, "block_migration": "auto", **fields}}


def request_live_migration(admin, server, host=None, version="2.68", **fields):
    reply = admin.send("POST", f"{server}/action", version, **live_migration(host, **fields))
    assert reply.status_code == 202, reply.text


def live_migrate(admin, server, host=None, **fields):
    """Return the server's view once the migration has ended."""
    request_live_migration(admin, server, host, **fields)
    return at_rest(admin, server)


def attach_shares(user, server, *shares):
    """Restart a server with these shares, whose tags are "share0" and so on."""
    take(user, server, "os-stop", {"shutdown_type": "HARD"})
    for number, share in enumerate(shares):
        wanted = {"share_id": id_in(share), "tag": f"share{number}"}
        at(user, "2.97").post(f"{server}/shares", share=wanted)
    take(user, server, "os-start")


def start_move(cloud, server):
    """Start a live migration as a drain does, which a cloud of one node does not have."""
    with cloud.node.db.write() as tx:
        caller = Caller(project_id=cloud.admin.project_id, roles=frozenset(["admin"]))
        ctx = Context(cloud.node.compute, tx, caller)
        start_live_migration(ctx, get_movable_server(ctx, id_in(server)), {})
    return id_in(server)


def migrations(admin, server):
    """Return a server's migrations, newest first."""
    path = f"/compute/v2.1/os-migrations?instance_uuid={id_in(server)}"
    return admin.send("GET", path, "2.80").json()["migrations"]


def running_migration(admin, server):
    """Return the path of a server's live migration, once that is sending data."""

    def find():
        found = admin.send("GET", f"{server}/migrations", "2.23").json()["migrations"]
        return [m for m in found if m["memory_processed_bytes"] or m["disk_processed_bytes"]]

    return f"{server}/migrations/{until(find, 'the migration to run')[0]['id']}"


def force_down(admin, host, is_down=True):
    service = {"host": host, "binary": "nova-compute", "forced_down": is_down}
    reply = admin.send("PUT", "/compute/v2.1/os-services/force-down", "2.11", **service)
    assert reply.json() == {"service": service}


def evacuate(admin, server, version="2.68", **fields):
    """Return the server's view once the evacuation has ended."""
    reply = admin.send("POST", f"{server}/action", version, evacuate=fields)
    assert reply.status_code == 200, reply.text
    return at_rest(admin, server)


def attach_interface(user, server, **fields):
    """Attach a port, by default a new one of a new network, and return the interface's path."""
    if not fields.keys() & {"net_id", "port_id"}:
        fields["net_id"] = make_subnet(user, "10.9.0.0/24")["network_id"]
    view = user.post(f"{server}/os-interface", interfaceAttachment=fields)
    return f"{server}/os-interface/{view['port_id']}"
