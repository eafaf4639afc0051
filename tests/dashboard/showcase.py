"""A cloud with something of every kind in it, for screenshots and for tests of every page."""

from types import SimpleNamespace

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from skerry.cli.client import until
from skerry.dashboard.pages import KINDS, STANDALONE
from tests.compute import factories as compute
from tests.identity import factories as identity
from tests.image.factories import make_image
from tests.network import factories as networks
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

IDENTITY, SCHEDULES = "/identity/v3", "/skerry/v1/schedules"
PUBLIC_KEY = (
    Ed25519PrivateKey.generate()
    .public_key()
    .public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    .decode()
)


def populate(user, admin, named=str, run_schedules=lambda: None):
    """Return the id of one resource of each kind, by slug. `named` may change every name."""
    subnet = networks.make_subnet(user)
    user.put(f"/network/v2.0/networks/{subnet['network_id']}", network={"name": named("office")})
    image = make_image(user, name=named("debian-12"))
    network = shares.make_share_network(user, subnet)
    user.put(f"{shares.SHARE_NETWORKS}/{network}", share_network={"name": named("office")})
    on_server = {"share_type": "isolated", "share_network_id": network, "availability_zone": "az1"}
    homes = shares.make_share(user, name=named("homes"), size=180, share_proto="CIFS", **on_server)
    group = shares.make_group(user, name=named("reports"), share_types=["default"])
    hints = {"different_host": id_in(homes)}
    share = shares.make_replicated(
        SimpleNamespace(admin=admin, demo=user),
        name=named("projects"),
        description=named("Sources and build output"),
        size=240,
        scheduler_hints=hints,
    )
    snapshot = shares.make_snapshot(user, share)
    user.put(snapshot, snapshot={"name": named("before-upgrade")})
    shares.request_share(
        user, name=named("scratch"), scheduler_hints=hints | {"same_host": id_in(homes)}
    )
    volume = volumes.make_volume(user, name=named("database"), size=300, imageRef=id_in(image))
    archive = volumes.make_volume(user, name=named("archive"), size=120)
    on_network = {"imageRef": id_in(image), "networks": [{"uuid": subnet["network_id"]}]}
    server = compute.make_server(user, name=named("web"), flavorRef="4", **on_network)
    compute.make_server(user, name=named("mail"), flavorRef="3", **on_network)
    compute.attach(user, server, volume)
    router = networks.make_router(user, subnet, gateway=True)
    user.put(f"{networks.ROUTERS}/{router['id']}", router={"name": named("edge")})
    floating = networks.make_floating_ip(user)
    (port,) = user.get("/network/v2.0/ports", device_id=id_in(server))
    user.put(f"{networks.FLOATING_IPS}/{floating['id']}", floatingip={"port_id": port["id"]})
    firewall = networks.make_group(user, name=named("web"))
    key_pair = {"name": "laptop", "public_key": PUBLIC_KEY}
    user.post("/compute/v2.1/os-keypairs", keypair=key_pair)
    directory = {"type": "ldap", "name": named("directory"), "server": "10.0.0.250"}
    directory |= {"domain": "dc=office,dc=example"}
    old = shares.make_share(user, name=named("old-builds"))
    user.act(old, "soft_delete")
    gift = shares.make_share(user, name=named("handover"))
    share_backup = shares.make_backup(user, homes)
    user.put(share_backup, share_backup={"name": named("friday")})
    nightly = {"name": named("nightly"), "action": "backup", "interval": "1d"}
    schedule = user.post(
        SCHEDULES, schedule=nightly | {"resource_type": "volume", "resource_id": id_in(archive)}
    )
    of_cloud = admin.post(SCHEDULES, schedule=nightly | {"resource_type": "cloud"})
    run_schedules()
    (volume_backup,), (cloud_backup,) = (
        until(lambda each=each: admin.get(f"{SCHEDULES}/{each['id']}")["made"], "a backup")
        for each in (schedule, of_cloud)
    )
    me = identity.user_id_of(user)
    team = admin.post(f"{IDENTITY}/groups", group={"name": named("operators")})["id"]
    admin.request("PUT", f"{IDENTITY}/groups/{team}/users/{me}")
    credential = {"name": named("terraform")}
    made = {
        "routers": router["id"],
        "floating-ips": floating["id"],
        "subnets": subnet["id"],
        "security-groups": firewall["id"],
        "security-group-rules": networks.allow(user, firewall, "tcp", 443, 443)["id"],
        "flavors": "4",
        "nodes": "skerry",
        "key-pairs": key_pair["name"],
        "security-services": shares.make_security_service(user, directory),
        "locks": shares.lock(user, homes, lock_reason=named("Everyone's files")),
        "recycle-bin": old,
        "share-transfers": shares.offer(user, gift, name=named("to-sales"))["id"],
        "volume-transfers": user.post(
            "/volume/v3/os-volume-transfer",
            transfer={
                "name": named("to-sales"),
                "volume_id": id_in(volumes.make_volume(user, name=named("demo-data"))),
            },
        )["id"],
        "share-backups": share_backup,
        "volume-backups": volume_backup,
        "cloud-backups": cloud_backup,
        "schedules": schedule["id"],
        "projects": user.project_id,
        "users": me,
        "groups": team,
        "roles": admin.get(f"{IDENTITY}/roles", name="member")["roles"][0]["id"],
        "credentials": user.post(
            f"{IDENTITY}/users/{me}/application_credentials", application_credential=credential
        )["id"],
        "shares": share,
        "share-snapshots": snapshot,
        "share-replicas": shares.make_replica(user, share),
        "share-rules": shares.allow(user, share, "10.0.0.0/24")["id"],
        "share-groups": group,
        "share-networks": network,
        "share-servers": shares.server_of(admin, homes),
        "volumes": volume,
        "volume-snapshots": volumes.make_snapshot(user, volume, name=named("nightly"), force=True),
        "images": image,
        "networks": subnet["network_id"],
        "servers": server,
    }
    return {slug: id_in(path) for slug, path in made.items()}


def every_list():
    listed = (slug for slug, kind in KINDS.items() if kind.about)
    return ["/", "/project", *(f"/{slug}" for slug in (*STANDALONE, *listed))]


def every_page(ids):
    yield from every_list()
    for slug, kind in KINDS.items():
        if kind.shown_as:
            yield kind.page(ids[slug])
            continue
        yield from (f"/{slug}/{action.name}" for action in kind.creations)
        yield (own := kind.page(ids[slug]))
        actions = (*kind.actions, *kind.panel_actions)
        yield from (f"{own}/{action.name}" for action in actions if action.has_page)
