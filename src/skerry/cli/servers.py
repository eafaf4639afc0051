"""`skerry server`, for what other Nova clients lack: hard shutdowns and a serial console."""

from typing import Annotated

import typer

from skerry.cli import options

app = typer.Typer(
    help="Power servers off, cleanly unless told otherwise, or open a console.",
    no_args_is_help=True,
)

Server = Annotated[str, typer.Argument(help="A server's name or id.")]
Hard = Annotated[
    bool, typer.Option("--hard-shutdown", help="Cut the power, and do not ask the guest first.")
]
Wait = Annotated[bool, typer.Option(help="Wait for the end, and say how the guest shut down.")]


@app.command()
def stop(
    server: Server,
    hard: Hard = False,
    wait: Wait = True,
    cloud: options.Cloud = "skerry",
    state_dir: options.StateDir = None,
) -> None:
    """Power a server off."""
    from skerry.cli.server_actions import ServerClient

    ServerClient(state_dir, cloud, server, wait=wait).power_off("os-stop", hard=hard)


@app.command()
def rescue(
    server: Server,
    image: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to boot.", show_default="the server's")
    ] = None,
    hard: Hard = False,
    wait: Wait = True,
    cloud: options.Cloud = "skerry",
    state_dir: options.StateDir = None,
) -> None:
    """Boot a server from a rescue image, with its own disks attached."""
    from skerry.cli.server_actions import ServerClient

    client = ServerClient(state_dir, cloud, server, wait=wait)
    client.power_off("rescue", hard=hard, rescue_image_ref=image and client.image_id(image))


@app.command()
def resize(
    server: Server,
    flavor: Annotated[str | None, typer.Argument(help="The new flavor's name or id.")] = None,
    flavor_option: Annotated[
        str | None, typer.Option("--flavor", metavar="NAME", help="The same, as an option.")
    ] = None,
    hard: Hard = False,
    wait: Wait = True,
    cloud: options.Cloud = "skerry",
    state_dir: options.StateDir = None,
) -> None:
    """Give a server another flavor. The change must then be confirmed or reverted."""
    from skerry.cli.server_actions import ServerClient

    if not (name := flavor or flavor_option) or (flavor and flavor_option):
        raise typer.BadParameter("Name the new flavor, once.")
    client = ServerClient(state_dir, cloud, server, wait=wait)
    client.power_off("resize", hard=hard, flavorRef=client.flavor_id(name))


@app.command()
def shelve(
    server: Server,
    hard: Hard = False,
    wait: Wait = True,
    cloud: options.Cloud = "skerry",
    state_dir: options.StateDir = None,
) -> None:
    """Put a server away as an image, and free its host."""
    from skerry.cli.server_actions import ServerClient

    ServerClient(state_dir, cloud, server, wait=wait).power_off("shelve", hard=hard)


@app.command()
def migrate(
    server: Server,
    hard: Hard = False,
    wait: Wait = True,
    cloud: options.Cloud = "skerry-admin",
    state_dir: options.StateDir = None,
) -> None:
    """Move a server to another host. The move must then be confirmed or reverted."""
    from skerry.cli.server_actions import ServerClient

    ServerClient(state_dir, cloud, server, wait=wait).power_off("migrate", hard=hard)


@app.command()
def reboot(
    server: Server,
    hard: Annotated[
        bool, typer.Option("--hard", "--hard-shutdown", help="Do not ask the guest first.")
    ] = False,
    wait: Wait = True,
    cloud: options.Cloud = "skerry",
    state_dir: options.StateDir = None,
) -> None:
    """Power a server off and on again."""
    from skerry.cli.server_actions import ServerClient

    ServerClient(state_dir, cloud, server, wait=wait).reboot(hard=hard)


@app.command()
def console(
    server: Server, cloud: options.Cloud = "skerry", state_dir: options.StateDir = None
) -> None:
    """Connect this terminal to a server's serial port. Ctrl-] leaves."""
    from skerry.cli.server_actions import ServerClient

    ServerClient(state_dir, cloud, server, wait=False).open_console()
