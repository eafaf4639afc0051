"""Making the volume service's resources, and reading what the API says of them."""

import uuid

from skerry.core.context import Caller, Context
from skerry.volume.tables import SERVICE_PROJECT_ID
from skerry.volume.volumes.migrate import migrate_volume
from tests.support.scenarios import id_in

API = "/volume/v3"
VOLUMES, SNAPSHOTS, ATTACHMENTS = f"{API}/volumes", f"{API}/snapshots", f"{API}/attachments"
GROUPS, GROUP_SNAPSHOTS, TYPES = f"{API}/groups", f"{API}/group_snapshots", f"{API}/types"
TRANSFERS, BACKUPS = f"{API}/volume-transfers", f"{API}/backups"
CONNECTOR = {"host": "outsider", "initiator": "iqn.2026-01.test:outsider"}


def latest(user):
    """Make a client speak the highest microversion of the volume API, and return it."""
    others = user.http.headers.get("OpenStack-API-Version", "")
    if "volume" not in others:
        user.http.headers["OpenStack-API-Version"] = f"volume latest, {others}".strip(", ")
    return user


def request_volume(user, **fields):
    """Return the path of a volume that has been accepted."""
    return f"{VOLUMES}/{user.post(VOLUMES, volume={'size': 1} | fields)['id']}"


def make_volume(user, **fields):
    user.wait(path := request_volume(user, **fields), "available")
    return path


def request_snapshot(user, volume, **fields):
    made = user.post(SNAPSHOTS, snapshot={"volume_id": id_in(volume)} | fields)
    return f"{SNAPSHOTS}/{made['id']}"


def make_snapshot(user, volume, **fields):
    user.wait(path := request_snapshot(user, volume, **fields), "available")
    return path


def request_backup(user, volume, **fields):
    return f"{BACKUPS}/{user.post(BACKUPS, backup={'volume_id': id_in(volume)} | fields)['id']}"


def make_backup(user, volume, **fields):
    user.wait(path := request_backup(user, volume, **fields), "available")
    return path


def request_restore(user, backup, volume=None):
    """Return the path of the volume, which is a new one unless one is given."""
    made = user.post(f"{backup}/restore", restore={"volume_id": volume and id_in(volume)})
    return f"{VOLUMES}/{made['volume_id']}"


def restore(user, backup, volume=None):
    user.wait(path := request_restore(user, backup, volume), "available")
    return path


def make_type(cloud, specs=None, /, **more):
    """Return the name of a new volume type."""
    wanted = {"name": f"type-{uuid.uuid4().hex}", "extra_specs": (specs or {}) | more}
    return cloud.admin.post(TYPES, volume_type=wanted)["name"]


def encrypted_type(cloud, specs=None, /, **encryption):
    """Return the name of a new volume type that has an encryption type."""
    wanted = {"provider": "luks", "control_location": "front-end"} | encryption
    cloud.admin.post(f"{TYPES}/{(name := make_type(cloud, specs))}/encryption", encryption=wanted)
    return name


def limited_type(cloud, **limits):
    """Return the name of a new volume type that has these QoS specs."""
    name = make_type(cloud)
    qos = cloud.admin.post(f"{API}/qos-specs", qos_specs={"name": name} | limits)["qos_specs"]
    cloud.admin.get(f"{API}/qos-specs/{qos['id']}/associate", vol_type_id=name)
    return name


def make_group(user, members=0, **fields):
    """Return the paths of a group of the default type, and of its volumes."""
    wanted = {"name": "group", "group_type": "default", "volume_types": ["__DEFAULT__"]} | fields
    group_id = latest(user).post(GROUPS, group=wanted)["id"]
    member = {"group_id": group_id, "volume_type": wanted["volume_types"][0]}
    return f"{GROUPS}/{group_id}", [make_volume(user, **member) for _ in range(members)]


def request_group_snapshot(user, group):
    made = user.post(GROUP_SNAPSHOTS, group_snapshot={"group_id": id_in(group)})
    return f"{GROUP_SNAPSHOTS}/{made['id']}"


def make_group_snapshot(user, group):
    user.wait(path := request_group_snapshot(user, group), "available")
    return path


def connect(user, volume, **fields):
    """Attach a volume as an external consumer. Return the attachment's path, and its details."""
    wanted = {"volume_uuid": id_in(volume), "connector": CONNECTOR} | fields
    made = latest(user).post(ATTACHMENTS, attachment=wanted)
    user.act(path := f"{ATTACHMENTS}/{made['id']}", "os-complete")
    return path, made["connection_info"]


def request_migration(cloud, volume):
    """Start moving a volume to another pool, as a drain does. Return its id."""
    with cloud.node.db.write() as tx:
        ctx = Context(cloud.node.volumes, tx, Caller(roles=frozenset(["admin"])))
        migrate_volume(ctx, id_in(volume))
    return id_in(volume)


def refused_action(user, status, path, action, body=None):
    return user.refused(status, "POST", f"{path}/action", **{action: body})


def pool_of(cloud, volume):
    return (cloud.admin.get(volume)["os-vol-host-attr:host"] or "").partition("@")[2]


def provisioned(cloud):
    """Return the provisioned GiB of each back end."""
    pools = cloud.admin.get(f"{API}/scheduler-stats/get_pools", detail="true")
    figures = [pool["capabilities"] for pool in pools]
    return {each["volume_backend_name"]: each["provisioned_capacity_gb"] for each in figures}


def in_use(user):
    """Return the quotas of which a project uses any."""
    found = user.get(f"{API}/os-quota-sets/{user.project_id}", usage="true")
    return {name: found[name]["in_use"] for name in found if name != "id" and found[name]["in_use"]}


def set_quota(cloud, user, **limits):
    cloud.admin.put(f"{API}/os-quota-sets/{user.project_id}", quota_set=limits)


def extras(user, volume):
    return user.get(f"/skerry/v1/volumes/{id_in(volume)}")


def cached(cloud):
    """Return the id of the image in each of the service project's volumes."""
    cloud.settle()
    found = cloud.admin.get(VOLUMES, all_tenants=1, project_id=SERVICE_PROJECT_ID)
    return sorted(each["name"].removeprefix("image-") for each in found)


def failure_of(cloud, path, status="error"):
    """Return the message that a resource has, once its operation has ended in this status."""
    cloud.settle()
    assert cloud.admin.get(path)["status"] == status
    return cloud.admin.messages(id_in(path))[0]


def refused_create(cloud, status, **fields):
    """Return why a request was refused, having checked that it stored and charged nothing."""

    def state():
        return [each["id"] for each in cloud.demo.get(VOLUMES)], in_use(cloud.demo)

    before = state()
    text = cloud.demo.refused(status, "POST", VOLUMES, volume={"size": 1} | fields)
    assert state() == before
    return text


def reset_status(cloud, path, status):
    cloud.admin.act(path, "os-reset_status", {"status": status})


def backend_settings(backend, capacity, ratio=1, **more):
    wanted = {"capacity_gib": capacity, "max_over_subscription_ratio": ratio} | more
    return [f"volume.backends.{backend}.{key}={value}" for key, value in wanted.items()]


UNEQUAL_BACKENDS = (*backend_settings("alpha", 100), *backend_settings("beta", 50))
