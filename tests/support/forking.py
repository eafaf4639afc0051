"""Child processes that begin with their imports done, which is most of what a start costs."""

import multiprocessing

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(
    [
        *("tests.support.crashing", "tests.torture.victim"),
        *("tests.support.openstack", "openstackclient.shell"),
    ]
)
