"""The harness that fails, repeats and crashes every step, on a machine of the `linux` driver."""

import pytest

from tests import test_operations as harness
from tests.share import factories as make
from tests.share import scenarios as usual
from tests.share.factories import SHARE_SERVERS
from tests.share.machine import HOST
from tests.support import scenarios
from tests.support.scenarios import acting, id_in

_AS_USUAL = (
    *("create_share", "delete_share", "force_delete_share", "extend_share", "shrink_share"),
    *("revert_share", "manage_share", "unmanage_share", "allow_access", "deny_access"),
    *("create_snapshot", "delete_snapshot", "force_delete_snapshot"),
    *("manage_snapshot", "unmanage_snapshot"),
)
_IN_EVERY_RUN = ("delete_share",)


def _request_server(cloud):
    for each in cloud.admin.get(SHARE_SERVERS):
        make.unmanage(cloud.admin, f"{SHARE_SERVERS}/{each['id']}")
    network_id = cloud.admin.post(make.SHARE_NETWORKS, share_network={})["id"]
    body = {"host": "skerry@office", "identifier": HOST, "share_network_id": network_id}
    return lambda: id_in(make.request_manage(cloud.admin, SHARE_SERVERS, body))


def _on_server(start):
    def arrange(cloud):
        cloud.admin.wait(server := f"{SHARE_SERVERS}/{_request_server(cloud)()}", "active")
        return start(cloud.admin, server)

    return arrange


def _migration(source, target, then=None):
    def arrange(cloud):
        kinds = [make.make_type(cloud.admin, share_backend_name=each) for each in (source, target)]
        make.allow(
            cloud.demo, share := make.make_share(cloud.demo, share_type=kinds[0]), "10.1.0.1"
        )
        new = cloud.admin.get(f"{make.TYPES}/{kinds[1]}")["share_type"]["id"]
        body = make.migration_to(f"{target}#pool1", new_share_type_id=new)
        if then is None:
            return acting(cloud.admin, share, "migration_start", body)
        cloud.admin.act(share, "migration_start", body)
        return acting(cloud.admin, share, then)

    return arrange


WITH_SERVERS = {
    "manage_server": usual.manage_server._replace(arrange=_request_server),
    "unmanage_server": usual.unmanage_server._replace(
        arrange=_on_server(lambda admin, server: acting(admin, server, "unmanage"))
    ),
    "delete_server": usual.delete_server._replace(arrange=_on_server(scenarios.removing)),
}
SCENARIOS = {name: getattr(usual, name) for name in _AS_USUAL} | WITH_SERVERS
for _way, _ends in {"in": ("office", "delta"), "out": ("delta", "office")}.items():
    for _name, _then in {
        "migrate_share": None,
        "complete_migration": "migration_complete",
        "cancel_migration": "migration_cancel",
    }.items():
        SCENARIOS[f"{_name}_{_way}"] = getattr(usual, _name)._replace(
            arrange=_migration(*_ends, _then)
        )

pytestmark = [harness.pytestmark, pytest.mark.timeout(1200)]


@pytest.fixture(
    params=[
        pytest.param(name, marks=() if name in _IN_EVERY_RUN else pytest.mark.extended)
        for name in SCENARIOS
    ]
)
def scenario(request):
    return SCENARIOS[request.param]


@pytest.fixture
def stage(machine, open_cloud, scenario):
    """The default share type puts every share on the machine."""
    machine.add_user("alice")
    servers = scenario in WITH_SERVERS.values()
    with open_cloud(*machine.settings(servers=servers), simulate=False) as cloud:
        default = cloud.admin.get(f"{make.TYPES}/default")["share_type"]["id"]
        specs = {"share_backend_name": "office"}
        cloud.admin.post(f"{make.TYPES}/{default}/extra_specs", extra_specs=specs)
        yield cloud


test_each_step_can_run_twice = harness.test_each_step_can_run_twice
test_each_step_can_fail = harness.test_each_step_can_fail
test_each_step_can_crash = harness.test_each_step_can_crash
