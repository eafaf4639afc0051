import signal
import sys

import typer

from benchmarks import (
    all_floors,
    backups,
    fairness,
    fixture,
    growth,
    image_cache,
    nodes,
    share_size,
)
from benchmarks.data_plane import command as data_plane
from benchmarks.openstack import command as openstack
from benchmarks.routes import command as routes
from skerry.core.errors import SkerryError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("floors")(all_floors.run)
app.command("openstack")(openstack.run)
app.command("growth")(growth.run)
app.command("nodes")(nodes.run)
app.command("fixture")(fixture.run)
app.command("routes")(routes.run)
app.command("data-plane")(data_plane.run)
app.command("image-cache")(image_cache.run)
app.command("share-size")(share_size.run)
app.command("backups")(backups.run)
app.command("fairness")(fairness.run)

# These must unwind as Ctrl-C does, or daemons and mounts would stay.
for number in (signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, signal.default_int_handler)
try:
    app(prog_name="scripts/benchmark")
except SkerryError as error:
    sys.exit(f"The benchmark failed. {error}")
