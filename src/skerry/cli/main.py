"""The command line: names, options and help. The work is in the modules beside this one."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from skerry.cli import garbage_collection, options, schedules, servers
from skerry.core.errors import SkerryError

app = typer.Typer(
    help="An OpenStack-compatible cloud that starts with one command.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
net = typer.Typer(help="Reach the cloud's networks from this machine.", no_args_is_help=True)
app.add_typer(net, name="net")
node = typer.Typer(help="Look after the nodes of a cluster.", no_args_is_help=True)
app.add_typer(node, name="node")
app.add_typer(servers.app, name="server")
app.add_typer(schedules.app, name="schedule")


@app.command()
def up(
    state_dir: options.StateDir = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where to serve.", show_default="127.0.0.1:5000"),
    ] = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    profile: options.Profile = None,
    simulate: options.Simulate = False,
    tls_cert: options.TlsCert = None,
    tls_key: options.TlsKey = None,
    allow_plain_http: options.AllowPlainHttp = False,
    public_url: options.PublicUrl = None,
    database: options.Database = None,
    node: options.Node = None,
    advertise: options.Advertise = None,
) -> None:
    """Run the cloud in the foreground. Ctrl-C leaves guests and shares running."""
    with garbage_collection.long_lived():
        from skerry.cli import up_down

    flags = {"listen": listen, "profile": profile, "simulate": simulate, "public_url": public_url}
    flags |= {"tls_cert": tls_cert, "tls_key": tls_key, "allow_plain_http": allow_plain_http}
    flags |= {"database": database, "node": node, "advertise": advertise}
    up_down.up(state_dir, config, assignments or [], flags)


@app.command()
def down(state_dir: options.StateDir = None) -> None:
    """Shut guests down cleanly, stop share servers and unmount. All data is kept."""
    from skerry.cli import up_down

    up_down.down(state_dir)


@app.command()
def doctor(
    state_dir: options.StateDir = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    profile: options.Profile = None,
    as_json: options.AsJson = False,
) -> None:
    """Say what this machine can run, and the command that installs each missing thing."""
    from skerry.cli import doctor_check

    raise typer.Exit(
        doctor_check.doctor(state_dir, config, assignments or [], profile, as_json=as_json)
    )


@app.command()
def status(state_dir: options.StateDir = None, as_json: options.AsJson = False) -> None:
    """Show nodes, back ends, capacity and running operations."""
    from skerry.cli import status

    raise typer.Exit(status.show(state_dir, as_json=as_json))


@app.command()
def explain(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="A resource. For a dry run: volume, share, replica or server."
        ),
    ],
    fields: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="A dry run's request, as the API names it."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Explain a request, and do not make it.")
    ] = False,
    cloud: options.Cloud = "skerry-admin",
    state_dir: options.StateDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Say why a volume, share, replica or server went where it did, and each step with its time."""
    from skerry.cli import explain

    if dry_run:
        raise typer.Exit(explain.dry_run(state_dir, cloud, subject, fields or [], as_json=as_json))
    if fields:
        raise typer.BadParameter("KEY=VALUE needs --dry-run.")
    explain.resource(state_dir, cloud, subject, as_json=as_json)


@app.command()
def check(
    state_dir: options.StateDir = None,
    as_json: options.AsJson = False,
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is safe to mend.")] = False,
    backups: Annotated[
        bool, typer.Option("--backups", help="Also read all of the backup repository back.")
    ] = False,
) -> None:
    """Audit that rows, files, processes, addresses, quota and capacity agree."""
    from skerry.cli import doctor_check

    raise typer.Exit(
        doctor_check.check(state_dir, as_json=as_json, with_repair=repair, backups=backups)
    )


@app.command()
def backup(
    file: Annotated[Path | None, typer.Argument()] = None,
    to_repository: Annotated[
        bool, typer.Option("--to-repository", help="Store them, and the images, in the repository.")
    ] = False,
    state_dir: options.StateDir = None,
) -> None:
    """Write the database, the settings and the secrets to a file. The cloud may be running."""
    from skerry.cli import backups

    if bool(file) == to_repository:
        raise typer.BadParameter("Give a file or --to-repository, and not both.")
    if file:
        backups.backup(state_dir, file)
    else:
        backups.backup_to_repository(state_dir)


@app.command()
def restore(file: Path, state_dir: options.StateDir = None) -> None:
    """Put back what `backup` wrote, while `up` is not running."""
    from skerry.cli import backups

    backups.restore(state_dir, file)


@app.command()
def recover(
    state_dir: options.StateDir = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Do it. Without this, only say what would be done.")
    ] = False,
    records: Annotated[
        str | None,
        typer.Option(
            metavar="SNAPSHOT", help="restic's id of the records to use.", show_default="the newest"
        ),
    ] = None,
    images: Annotated[bool, typer.Option(help="Restore the images' data too.")] = True,
) -> None:
    """Bring a cloud back from its backup repository, into an empty state directory."""
    from skerry.cli import recover

    sets = assignments or []
    raise typer.Exit(recover.recover(state_dir, config, sets, records, apply=apply, images=images))


@app.command()
def migrate_db(
    url: Annotated[str, typer.Argument(help="An empty database: postgresql://HOST/NAME.")],
    state_dir: options.StateDir = None,
) -> None:
    """Move the records from SQLite to PostgreSQL, while `up` is not running."""
    from skerry.cli import nodes

    nodes.migrate_database(state_dir, url)


@node.command("drain")
def node_drain(
    name: str,
    any_zone: Annotated[
        bool, typer.Option("--any-zone", help="Also leave the zone that was asked for, if need be.")
    ] = False,
    state_dir: options.StateDir = None,
) -> None:
    """Move servers, volumes and shares off a node. After Ctrl-C the node goes on by itself."""
    from skerry.cli import drain

    raise typer.Exit(drain.drain(state_dir, name, any_zone=any_zone))


@node.command("undrain")
def node_undrain(name: str, state_dir: options.StateDir = None) -> None:
    """End a drain, so that the node takes servers, volumes and shares again."""
    from skerry.cli import drain

    drain.undrain(state_dir, name)


@node.command("remove")
def node_remove(name: str, state_dir: options.StateDir = None) -> None:
    """Retire a node that will never return. Its work fails, and what it held can be deleted."""
    from skerry.cli import nodes

    nodes.remove(state_dir, name)


@app.command()
def demo(
    state_dir: Annotated[
        Path | None,
        typer.Option(
            envvar="SKERRY_STATE_DIR",
            metavar="DIR",
            help="Where to make the tour's own cloud, which is removed afterwards.",
            show_default="/var/tmp",
        ),
    ] = None,
    image: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A qcow2 or raw image that runs its user data as a script at every boot.",
            show_default="built from Debian's packages",
        ),
    ] = None,
    simulate: options.Simulate = False,
) -> None:
    """Take a narrated tour: a guest boots from a volume, writes to a share and shuts down."""
    from skerry.cli.demo import tour

    tour.run(state_dir, image, simulate=simulate)


@app.command()
def build_guest(file: Path) -> None:
    """Write the demo's small guest as a qcow2 image, from Debian's packages. It needs no root."""
    from skerry.cli.demo import guest

    guest.build(file.absolute())


@app.command()
def adopt(
    identifier: Annotated[
        str, typer.Argument(help="Its SSH host name, its namespace, or its id when released.")
    ],
    apply: Annotated[
        bool, typer.Option("--apply", help="Create its ports, and manage all that it holds.")
    ] = False,
    share_network: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Needed if several fit. A machine gets one of its own name by default.",
        ),
    ] = None,
    share_type: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Its shares' type.",
            show_default="isolated, or default without share servers",
        ),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="NODE@BACKEND", help="Its back end.", show_default="the first to fit"),
    ] = None,
    state_dir: options.StateDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what a share server holds, or bring it under Skerry."""
    from skerry.cli.adopt import survey

    if apply and as_json:
        raise typer.BadParameter("--json is for the survey, and cannot go with --apply.")
    adoption = survey(state_dir, identifier, host, as_json=as_json)
    if apply:
        raise typer.Exit(int(not adoption.apply(share_network, share_type)))


@net.command("link")
def net_link(
    network: options.Network, namespace: options.Namespace, state_dir: options.StateDir = None
) -> None:
    """Plug a namespace of your own, such as a file server's, into a network."""
    from skerry.cli import networks

    networks.link(state_dir, network, namespace)


@net.command("unlink")
def net_unlink(
    network: options.Network, namespace: options.Namespace, state_dir: options.StateDir = None
) -> None:
    """Undo `link`."""
    from skerry.cli import networks

    networks.unlink(state_dir, network, namespace)


@net.command("exec")
def net_exec(
    network: options.Network,
    command: Annotated[list[str], typer.Argument(help="The command, after `--`.")],
    ip: options.Address = None,
    port: Annotated[
        str | None,
        typer.Option(metavar="ID", help="An unused port to act as, with its security groups."),
    ] = None,
    state_dir: options.StateDir = None,
) -> None:
    """Run a command as a host on a network."""
    from skerry.cli import networks

    raise typer.Exit(networks.execute(state_dir, network, ip, port, command))


@net.command("attach")
def net_attach(
    network: options.Network, ip: options.Address = None, state_dir: options.StateDir = None
) -> None:
    """Give this machine a port on a network, so that it can mount shares and reach guests."""
    from skerry.cli import networks

    networks.attach(state_dir, network, ip)


@net.command("detach")
def net_detach(network: options.Network, state_dir: options.StateDir = None) -> None:
    """Take back the port that `attach` gave this machine."""
    from skerry.cli import networks

    networks.detach(state_dir, network)


def main() -> None:
    try:
        with garbage_collection.whole_command():
            app(prog_name="skerry")
    except (SkerryError, OSError) as error:
        print(f"skerry: {_in_one_line(error)}", file=sys.stderr)
        sys.exit(1)


def _in_one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return " ".join(str(error).split())
