"""The killing, and the verdict."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from skerry.cli import loading
from skerry.cli.client import until
from skerry.cli.demo.process import SkerryProcess
from skerry.core.messages import MESSAGES
from skerry.network.local_ports.exec import exec_namespace
from skerry.node import audit
from skerry.node.credentials import ADMIN_CLOUD
from tests.share.file_clients import FileClient
from tests.support.clients import User
from tests.support.cloud import is_idle
from tests.torture.tenant import Tenant

_TENANTS = 4
_SETTINGS = (
    *("identity.token_lifetime=86400", "compute.shutdown_timeout=0.5"),
    *("share.replica_sync_seconds=3", "share.idle_server_seconds=3"),
)


class Outcome(NamedTuple):
    kills: int
    requests: Counter
    checksums: int
    violations: list[str]

    def __str__(self):
        requests = ", ".join(f"{count} {fate}" for fate, count in sorted(self.requests.items()))
        return (
            f"{self.kills} kills. Requests: {requests}. "
            f"{self.checksums} checksums. {len(self.violations)} violations."
        )


def torture(state_dir, kills, seed, *, real, database=None):
    """The seed fixes each tenant's choices and the moments of the kills, and not their timing."""
    settings = [*_SETTINGS, f"simulate={not real}", *([f"database={database}"] if database else [])]
    arguments = ["--profile", "lab", *(word for each in settings for word in ("--set", each))]
    skerry = SkerryProcess(state_dir, arguments)
    with ExitStack() as stack:
        stack.callback(skerry.stop)
        skerry.start()
        node = stack.enter_context(loading.existing(state_dir))
        host = real and FileClient(
            stack.enter_context(exec_namespace(node.network, "public", None))
        )
        admin = User(User.auth_of(skerry.state, ADMIN_CLOUD))
        tenants = [Tenant(admin, f"{seed}-{n}", host, state_dir) for n in range(_TENANTS)]
        _kill_under_load(skerry, tenants, kills, random.Random(seed))
        until(lambda: is_idle(node), "the operations to end")
        violations = [found for tenant in tenants for found in tenant.verify()]
        with node.db.read() as tx:  # Nothing was made to fail, so nothing may have.
            violations += [f"{each.action}: {each.text}" for each in MESSAGES.all(tx)]
        violations += map(str, audit.run(node).findings)
    requests = sum((tenant.requests for tenant in tenants), Counter())
    return Outcome(kills, requests, sum(tenant.checksums for tenant in tenants), violations)


def _await_work(tenants):
    """On a busy machine, time alone would not show that any request has been served."""

    def acknowledged():
        return sum(tenant.requests["acknowledged"] for tenant in tenants)

    before = acknowledged()
    until(lambda: acknowledged() >= before + 2, "two requests to be acknowledged")


def _kill_under_load(skerry, tenants, kills, chance):
    done = threading.Event()
    with ThreadPoolExecutor(len(tenants)) as threads:
        working = [threads.submit(tenant.work, done) for tenant in tenants]
        try:
            start_up = 0
            for _ in range(kills):
                if start_up and chance.random() < 0.3:
                    skerry.launch()
                    time.sleep(chance.uniform(0.6, 1.1) * start_up)  # It is recovering by then.
                else:
                    began = time.monotonic()
                    skerry.stop()  # Only the first time round is it running.
                    skerry.start()
                    start_up = time.monotonic() - began
                    _await_work(tenants)
                    time.sleep(chance.uniform(0, 1.2))
                skerry.stop(kill=True)
            skerry.start()
        finally:
            done.set()
    for future in working:
        future.result()
