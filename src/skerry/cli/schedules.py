"""`skerry schedule`: its names, options and help."""

from typing import Annotated, Literal

import typer

from skerry.cli import options

app = typer.Typer(
    help="Take snapshots and backups at an interval, and keep some.", no_args_is_help=True
)

Schedule = Annotated[str, typer.Argument(help="A schedule's name or id.")]
_EVERY = "The interval, such as 15m, 1h, 1d or 2w."
Start = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="The next run, in ISO 8601. Without a zone it is in UTC."),
]
Name = Annotated[str | None, typer.Option(help="It begins the name of all that it makes.")]
KeepLast = Annotated[int, typer.Option(metavar="N", help="Keep the last N.")]
KeepHourly = Annotated[int, typer.Option(metavar="N", help="Keep the newest of each of N hours.")]
KeepDaily = Annotated[int, typer.Option(metavar="N", help="Keep the newest of each of N days.")]
KeepWeekly = Annotated[int, typer.Option(metavar="N", help="Keep the newest of each of N weeks.")]


@app.command()
def create(
    action: Annotated[Literal["snapshot", "backup"], typer.Argument(help="What to make.")],
    kind: Annotated[
        Literal["share", "volume", "cloud"],
        typer.Argument(help="Of what. `cloud` is its own records and images."),
    ],
    every: Annotated[str, typer.Option(metavar="SPAN", help=_EVERY)],
    resource: Annotated[
        str | None, typer.Argument(help="The share's or the volume's name or id.")
    ] = None,
    keep_last: KeepLast = 0,
    keep_hourly: KeepHourly = 0,
    keep_daily: KeepDaily = 0,
    keep_weekly: KeepWeekly = 0,
    name: Name = None,
    start: Start = None,
    live: Annotated[
        bool, typer.Option("--live", help="Back up a share that can have no snapshot.")
    ] = False,
    cloud: options.Cloud = "skerry-admin",
    state_dir: options.StateDir = None,
) -> None:
    """Add a schedule, and print its id. By default it runs at once, and keeps the last 7."""
    from skerry.cli.schedule_client import ScheduleClient

    keep = {"last": keep_last, "hourly": keep_hourly, "daily": keep_daily, "weekly": keep_weekly}
    fields = {"action": action, "interval": every, "name": name, "next_run_at": start, "live": live}
    ScheduleClient(state_dir, cloud).create(kind, resource, keep, fields)


@app.command("list")
def index(
    cloud: options.Cloud = "skerry-admin",
    state_dir: options.StateDir = None,
    as_json: options.AsJson = False,
) -> None:
    """List the schedules, with their last success and any failure."""
    from skerry.cli.schedule_client import ScheduleClient

    ScheduleClient(state_dir, cloud).index(as_json=as_json)


@app.command("set")
def change(
    schedule: Schedule,
    every: Annotated[str | None, typer.Option(metavar="SPAN", help=_EVERY)] = None,
    keep_last: KeepLast = 0,
    keep_hourly: KeepHourly = 0,
    keep_daily: KeepDaily = 0,
    keep_weekly: KeepWeekly = 0,
    name: Name = None,
    start: Start = None,
    enabled: Annotated[
        bool | None, typer.Option("--enable/--disable", help="Let it run, or pause it.")
    ] = None,
    cloud: options.Cloud = "skerry-admin",
    state_dir: options.StateDir = None,
) -> None:
    """Change a schedule. Any option that keeps replaces all four."""
    from skerry.cli.schedule_client import ScheduleClient

    keep = {"last": keep_last, "hourly": keep_hourly, "daily": keep_daily, "weekly": keep_weekly}
    fields = {"interval": every, "name": name, "next_run_at": start, "enabled": enabled}
    ScheduleClient(state_dir, cloud).change(schedule, keep, fields)


@app.command()
def run(
    schedule: Schedule, cloud: options.Cloud = "skerry-admin", state_dir: options.StateDir = None
) -> None:
    """Run a schedule now, and wait for the end."""
    from skerry.cli.schedule_client import ScheduleClient

    ScheduleClient(state_dir, cloud).run(schedule)


@app.command()
def delete(
    schedule: Schedule, cloud: options.Cloud = "skerry-admin", state_dir: options.StateDir = None
) -> None:
    """Delete a schedule. Its snapshots and backups stay."""
    from skerry.cli.schedule_client import ScheduleClient

    ScheduleClient(state_dir, cloud).delete(schedule)
