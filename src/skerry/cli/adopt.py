"""`skerry adopt`: a client of the public API, signed in as the administrator."""

from pathlib import Path

from skerry.cli import printing
from skerry.cli.client import Client
from skerry.client.adoption import Adoption, Step, details
from skerry.node.credentials import ADMIN_CLOUD
from skerry.node.state_directory import StateDirectory


def survey(state_dir: Path | None, identifier: str, host: str | None, *, as_json: bool) -> Adoption:
    """Print what a server holds, and return the means to adopt it."""
    (state := StateDirectory(state_dir)).settings()
    adoption = Adoption(Client(Client.auth_of(state, ADMIN_CLOUD)), identifier, host, _print_step)
    if as_json:
        printing.as_json(adoption.found)
    else:
        _print_survey(adoption, identifier)
    return adoption


def _print_survey(adoption: Adoption, identifier: str) -> None:
    found, server_id = adoption.found, adoption.found["share_server_id"]
    managed = f"managed as {server_id}" if server_id else "not managed"
    if found["is_share_server"]:
        print(f"Share server {identifier} on {found['host']}: {managed}")
    else:
        print(f"File server {identifier}, the one machine of {found['host']}")
    print(f"  addresses: {', '.join(found['addresses'])}")
    for kind in found["security_services"]:
        print(f"  security service: {kind} {adoption.domain_of(kind) or ''}".rstrip())
    for fit in (fits := adoption.default_fits()):
        missing = ", ".join(fit["missing_ports"]) or "none"
        print(f"  share network {fit['share_network_id']}, missing ports: {missing}")
    if not (fits or found["is_machine"]):
        print("  no share network fits")
    for share in found["shares"]:
        state = share["obstacle"] or ("managed" if share["owner_id"] else "not managed")
        print(f"  {share['protocol']} share {share['export_path']}: {state}")
        for line in details(share):
            print(f"    {line}")


def _print_step(step: Step) -> None:
    if step.outcome == "skipped":
        print(f"Left {step.label} as it is: {step.reason}")
    elif step.outcome == "unfinished":
        print(f"Left {step.label} unfinished: {step.reason}")
    elif step.noun == "port":
        print(f"Created port {step.id} for {step.label}.")
    else:
        print(f"{step.outcome.capitalize()} {step.noun} {step.label} as {step.id}.")
