"""A cloud with something of every kind in it, for screenshots and for tests of every page."""

from types import SimpleNamespace

from skerry.dashboard.pages import KINDS
from tests.compute import factories as compute
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes


def populate(user, admin, named=str):
    """Return the id of one resource of each kind, by slug. `named` may change every name."""
    subnet = make_subnet(user)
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
    volumes.make_volume(user, name=named("backups"), size=120)
    on_network = {"imageRef": id_in(image), "networks": [{"uuid": subnet["network_id"]}]}
    server = compute.make_server(user, name=named("web"), flavorRef="4", **on_network)
    compute.make_server(user, name=named("mail"), flavorRef="3", **on_network)
    compute.attach(user, server, volume)
    made = {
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


def every_page(ids):
    yield "/"
    for slug, kind in KINDS.items():
        if kind.about:
            yield f"/{slug}"
        yield from (f"/{slug}/{action.name}" for action in kind.creations)
        yield (own := f"/{slug}/{ids[slug]}")
        actions = (*kind.actions, *kind.panel_actions)
        yield from (f"{own}/{action.name}" for action in actions if action.has_page)
