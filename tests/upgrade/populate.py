"""Makes a simulated cloud with the release's code, and is killed with operations pending.

Only release.py runs this file. Its imports of `skerry` and `tests` are the release's own, so it
must not be changed when those modules are renamed in this checkout.

The report that it writes has what the API answered just before the kill, and the status in which
each pending operation should end.
"""

import argparse
import json
import os
import re
import signal
import threading
import traceback
from collections import Counter
from pathlib import Path

import sqlalchemy as sa
from skerry.volume.operations.image_cache import keep_copy

from skerry.cli.client import until
from skerry.core import events, schema
from skerry.explain import decisions
from skerry.volume.tables import CACHED_IMAGE, VOLUMES
from tests.compute import factories as compute
from tests.image.factories import make_image
from tests.support import routes
from tests.support.cloud import LocalCloud
from tests.support.scenarios import id_in
from tests.test_operations import SCENARIOS
from tests.volume.factories import make_volume

SETTINGS = [
    *(f"share.quota.{each}=-1" for each in ("shares", "snapshots", "share_networks")),
    *(f"volume.quota.{each}=-1" for each in ("volumes", "groups")),
    *(f"network.quota.{each}=-1" for each in ("networks", "subnets", "ports")),
    *(f"compute.hosts.host{number}.ram_mib=65536" for number in (1, 2)),
    "volume.replication_interval=0",
]
# These need a fault or a setting that would spoil the others. Their operations have other
# scenarios.
LEFT_OUT = {"volume.create_after_a_pool_fails", "volume.upload_into_a_volume"}
# These describe the program or the machine, and not what is stored.
NOT_STORED = re.compile(r"^/\w+(/v[\d.]+)?/?$|/extensions|/schemas/|/info/|/catalog|/endpoints")
FEW = [
    *("compute.create", "compute.resize", "compute.attach_volume", "image.delete"),
    *("share.create_server", "share.promote_replica", "volume.create", "volume.retype"),
]


def furnish(cloud):
    """Give a project one of everything, and return the values for the fields of paths."""
    user, admin = cloud.stranger, cloud.admin
    specimens = routes.furnish(cloud, user, "old")
    compute.take(admin, server := compute.make_server(user, name="asleep"), "migrate")
    compute.take(user, server, "confirmResize")
    compute.take(user, server, "suspend")
    user.remove(make_image(user))
    admin.put(f"/compute/v2.1/os-quota-sets/{user.project_id}", quota_set={"cores": 77})
    cloud.settle()
    return specimens


def disable_services(cloud):
    host = {"host": "skerry@beta", "binary": "cinder-volume"}
    cloud.admin.put("/volume/v3/os-services/disable", **host)
    host = {"host": "host2", "binary": "nova-compute"}
    cloud.admin.put("/compute/v2.1/os-services/disable", **host)


def arrange(cloud, name):
    """Make what a scenario needs, and return the function that starts its operation."""
    if name == "volume.copy_for_image":
        return arrange_cache_entry(cloud)
    if name == "compute.offload":  # It needs a server that is shelved and still on its host.
        cloud.restart("compute.shelved_offload_time=-1")
    act = SCENARIOS[name].arrange(cloud)
    cloud.settle()
    if name == "compute.offload":
        cloud.restart("compute.shelved_offload_time=0")
    return act


def arrange_cache_entry(cloud):
    """The scenario's own entry is of an image that does not exist, so a restart deletes it."""
    source_id, image_id = id_in(make_volume(cloud.demo)), id_in(make_image(cloud.demo))

    def act():
        with cloud.node.db.write() as tx:
            source = VOLUMES.get(tx, source_id)
            return keep_copy(cloud.node.volumes, tx, source, CACHED_IMAGE, 1, image_id).id

    return act


def count_steps(cloud, name):
    """Run a scenario to its end, and return how many steps its operation took."""
    act, counts = arrange(cloud, name), Counter()

    def counting(operation, _step, work):
        counts[operation, _resource_of(work)] += 1
        return work()

    cloud.wrap_step = counting
    resource_id = act()
    cloud.settle()
    return counts[SCENARIOS[name].operation, resource_id]


def forget_history(cloud):
    now = cloud.clock.now()
    with cloud.node.db.write() as tx:
        events.prune(tx, now)
        decisions.prune(tx, now)
    cloud.node.engine.prune(now)


def run_to_last_step(cloud, acts, step_counts):
    """Start operations, hold each before its last step, and return their resources' ids.

    All earlier steps are then on record, so a later Skerry that renames or reorders one fails.
    """
    remaining = {}

    def holding(operation, _step, work):
        if (key := (operation, _resource_of(work))) in remaining:
            remaining[key] -= 1
            if remaining[key] == 0:
                threading.Event().wait()
        return work()

    with cloud.paused():
        ids = {name: act() for name, act in acts.items()}
        remaining |= {(SCENARIOS[name].operation, ids[name]): step_counts[name] for name in ids}
        cloud.wrap_step = holding
    until(lambda: not any(remaining.values()), "each operation to reach its last step")
    return ids


def read_everything(cloud, specimens):
    """Return each GET route's answer to the furnished project, or else to the administrator."""
    answers = []
    for target in routes.targets():
        for user in (cloud.stranger, cloud.admin) if target.verb == "GET" else ():
            reply = target.send(user, target.path_values(specimens), query=target.query(specimens))
            if reply.status_code == 200 and "json" in reply.headers["Content-Type"]:
                sent = reply.request
                headers = {
                    name: sent.headers[name]
                    for name in ("X-Auth-Token", "X-Subject-Token", "OpenStack-API-Version")
                    if name in sent.headers
                }
                path = sent.url.raw_path.decode()
                if not NOT_STORED.search(path):
                    answers.append({"path": path, "headers": headers, "body": reply.json()})
                break
    return answers


def describe(cloud, name, resource_id):
    scenario = SCENARIOS[name]
    operation, _ = cloud.node.engine.operations[scenario.operation]
    with cloud.node.db.read() as tx:
        operation_id = operation.lifecycle.table.get(tx, resource_id).operation_id
    assert operation_id.startswith(scenario.operation), name
    return {
        "operation": scenario.operation,
        "id": resource_id,
        "ends": scenario.ends,
        "messages": cloud.admin.messages(resource_id),
    }


def empty_tables(cloud):
    with cloud.node.db.read() as tx:
        tables = schema.metadata.sorted_tables
        return [each.name for each in tables if not tx.execute(sa.select(each).limit(1)).first()]


def _resource_of(work):
    job = work.args[0]
    return job.id


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("state_dir", type=Path)
    parser.add_argument("report", type=Path)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--small", action="store_true", help="few operations, little history")
    options = parser.parse_args()
    names = FEW if options.small else [name for name in SCENARIOS if name not in LEFT_OUT]

    cloud = LocalCloud(options.state_dir, [*SETTINGS, *options.set], simulate=True)
    cloud.start()
    specimens = furnish(cloud)
    step_counts = {name: count_steps(cloud, name) for name in names}
    to_interrupt = {name: arrange(cloud, name) for name in names}
    to_enqueue = {name: arrange(cloud, name) for name in FEW}
    if options.small:
        forget_history(cloud)
    interrupted = run_to_last_step(cloud, to_interrupt, step_counts)
    cloud.node.engine.stop()
    enqueued = {name: act() for name, act in to_enqueue.items()}
    disable_services(cloud)
    report = {
        "time": cloud.clock.now().isoformat(),
        "settings": [*SETTINGS, *options.set],
        "empty_tables": empty_tables(cloud),
        "operations": sorted(cloud.node.engine.operations),
        "pending": [describe(cloud, *each) for each in (*interrupted.items(), *enqueued.items())],
        "answers": read_everything(cloud, specimens),
    }
    options.report.write_text(json.dumps(report).replace('}, {"path"', '},\n{"path"') + "\n")


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
    os.kill(os.getpid(), signal.SIGKILL)  # Also after an error: the held steps never return.
