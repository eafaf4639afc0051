"""`skerry up` and `skerry down`."""

import logging
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from skerry.cli import loading
from skerry.core import logs, pauses
from skerry.core.errors import Conflict
from skerry.core.fields import Json
from skerry.dashboard.middleware import WithDashboard
from skerry.node import api, lifecycle
from skerry.node.cloud import Cloud
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from skerry.node.disk_reserve import Reserve
from skerry.node.http_server import Listener
from skerry.node.periodic import periodic_tasks
from skerry.node.state_directory import StateDirectory

log = logging.getLogger(__name__)


def up(state_dir: Path | None, config: Path | None, sets: Sequence[str], flags: Json) -> NoReturn:
    state = StateDirectory(state_dir)
    settings = loading.settings_for(state, config, sets, flags)
    state.require_same_cloud(settings)
    if state.recovery.exists() and not state.last_settings():
        raise Conflict(f"{state.path} is half recovered. Run `skerry recover --apply` again.")
    logs.configure(settings.log_level, settings.log_format, [settings.metrics_token])
    Reserve(state, settings).make_room()
    with state.hold("up"), loading.opened(state, settings) as cloud:
        listener = Listener(settings)
        lifecycle.prepare(cloud, settings.public_origin or listener.origin)
        for backend in cloud.backends:
            if backend.outage:
                log.warning("%s", backend.outage)
        with lifecycle.running(cloud), periodic_tasks(cloud):
            application = WithDashboard(api.application(cloud), settings.public_origin)
            listener.serve(application, lambda: _greet(cloud, listener.origin))
            _exit()


def _exit() -> NoReturn:
    """Exit at once, since steps are safe to cut short, unless one has paused a guest or daemon."""
    waiting = "Waiting for a copy that has paused a guest or a target. Interrupt again to leave it."
    with suppress(KeyboardInterrupt), pauses.none(partial(print, waiting, flush=True)):
        print("Skerry has stopped. Guests and shares run on until `skerry down`.", flush=True)
        os._exit(0)
    print("Skerry has stopped. What it had paused stays so until `skerry up`.", flush=True)
    os._exit(1)


def down(state_dir: Path | None) -> None:
    state = StateDirectory(state_dir)
    Reserve(state, state.settings()).make_room()
    with state.hold("down", evict="up"), loading.existing(state.path) as cloud:
        for line in lifecycle.shut_down(cloud):
            print(line, flush=True)
    print("Skerry is down. All data is kept, and `skerry up` restores what was running.")


def _greet(cloud: Cloud, origin: str) -> None:
    drivers = "simulated" if cloud.settings.simulate else "real"
    clouds_yaml = shlex.quote(str(cloud.state.clouds_yaml))
    print(
        f"Skerry is up at {origin}, with profile {cloud.settings.profile} on {drivers} drivers.\n"
        f"  export OS_CLIENT_CONFIG_FILE={clouds_yaml} OS_CLOUD={MEMBER_CLOUD}"
        f"  # or {ADMIN_CLOUD}\n"
        f"  The dashboard is at {origin}/dashboard. That file has the passwords.",
        flush=True,
    )
