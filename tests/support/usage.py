"""Taking samples of use in a cloud whose periodic tasks do not run by themselves."""

from datetime import timedelta

from skerry.node.usage.sample import sampling_tasks
from tests.support.scenarios import id_in

POOLS, HOUR = "/skerry/v1/usage/pools", timedelta(hours=1)


def sample(cloud, after=timedelta()):
    cloud.clock.advance(seconds=after.total_seconds())
    for task in sampling_tasks(cloud.node):
        task.run()


def used_by(user, share):
    found = user.get(f"/skerry/v1/usage/shares/{id_in(share)}")
    return [each["used_bytes"] for each in found["samples"]]
