"""Loading the settings and opening the cloud, for the commands that work on a state directory."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy.exc import ArgumentError, DatabaseError

from skerry.core import logs
from skerry.core.errors import Unavailable
from skerry.core.fields import Json
from skerry.node import configuration, migrations
from skerry.node.cloud import Cloud
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory


def settings_for(
    state: StateDirectory, config: Path | None, assignments: Sequence[str], flags: Json
) -> Settings:
    last = state.last_settings()
    given = {name: value for name, value in flags.items() if value}
    return configuration.load(config, assignments, given, {"profile": last.profile} if last else {})


@contextmanager
def opened(state: StateDirectory, settings: Settings) -> Iterator[Cloud]:
    try:
        with closing(Cloud(state, settings)) as cloud:
            yield cloud
    except (ArgumentError, DatabaseError) as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
        raise Unavailable(f"The database cannot be used: {reason}.") from None


@contextmanager
def existing(state_dir: Path | None) -> Iterator[Cloud]:
    """Open a cloud as `up` last ran it, whether or not `up` is running."""
    logs.configure("warning")
    state = StateDirectory(state_dir)
    with opened(state, state.settings()) as cloud:
        migrations.require_current(cloud.db)
        cloud.cluster.refresh()
        yield cloud
