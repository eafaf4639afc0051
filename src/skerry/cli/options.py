"""The command-line options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StateDir = Annotated[
    Path | None,
    typer.Option(
        "--state-dir",
        envvar="SKERRY_STATE_DIR",
        metavar="DIR",
        help="Where the cloud keeps everything.",
        show_default="/var/lib/skerry for root, else ~/.local/state/skerry",
    ),
]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A configuration in TOML.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="One setting, which overrides the file."),
]
Profile = Annotated[
    str | None,
    typer.Option(
        metavar="single|lab", help="The back ends to start with.", show_default="as last time"
    ),
]
Simulate = Annotated[
    bool, typer.Option("--simulate", help="Use drivers that need no root and only keep files.")
]
TlsCert = Annotated[
    str | None, typer.Option(metavar="FILE", help="Serve HTTPS with this certificate chain (PEM).")
]
TlsKey = Annotated[str | None, typer.Option(metavar="FILE", help="The certificate's key (PEM).")]
AllowPlainHttp = Annotated[
    bool, typer.Option("--allow-plain-http", help="Listen beyond loopback without TLS.")
]
PublicUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Where clients reach Skerry, as through a proxy.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cloud = Annotated[
    str, typer.Option("--os-cloud", envvar="OS_CLOUD", metavar="NAME", help="Which of clouds.yaml.")
]
Database = Annotated[
    str | None, typer.Option(metavar="URL", help="Keep the records in PostgreSQL, not in SQLite.")
]
Node = Annotated[
    str | None, typer.Option(metavar="NAME", help="This node's name.", show_default="skerry")
]
Advertise = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS[:PORT]", help="Join a cluster, whose nodes reach this one here."),
]
Network = Annotated[str, typer.Argument(help="A network's name or id.")]
Namespace = Annotated[str, typer.Argument(help="A network namespace made by `ip netns add`.")]
Address = Annotated[
    str | None, typer.Option("--ip", metavar="ADDRESS", help="The address to take.")
]
