"""Creating a new cloud's first users and rows, and writing its clouds.yaml."""

import yaml

from skerry.core import files
from skerry.core.fields import Json
from skerry.identity import bootstrap_accounts
from skerry.identity.service import REGION
from skerry.identity.tables import DOMAIN_NAME, ROLES
from skerry.node import credentials, tls
from skerry.node.cloud import Cloud
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD


def provide(cloud: Cloud, origin: str) -> None:
    """Seed the cloud. Only hashes are stored, so a lost clouds.yaml gets new passwords."""
    with cloud.db.write() as tx:
        is_new = not ROLES.first(tx)
        if is_new:
            files.remove(cloud.state.clouds_yaml)  # It can only be another cloud's.
        if cloud.state.clouds_yaml.exists():
            document = credentials.read(cloud.state)
        else:
            # A later node has users of its own, or it would change the passwords of the first.
            own = "" if cloud.cluster.is_founder else f"@{cloud.cluster.name}"
            admin = bootstrap_accounts.provide(tx, f"admin{own}", "admin", "admin")
            member = bootstrap_accounts.provide(tx, f"demo{own}", "demo", "member")
            document = {"clouds": {MEMBER_CLOUD: _entry(member), ADMIN_CLOUD: _entry(admin)}}
            for hooks in cloud.service_hooks if is_new else ():
                hooks.seed(tx, admin.project_id)
    before, authority = yaml.safe_dump(document), tls.own_authority(cloud.settings)
    for entry in (document["clouds"][name] for name in (MEMBER_CLOUD, ADMIN_CLOUD)):
        entry["auth"]["auth_url"] = f"{origin}/identity/v3"
        if authority and origin.startswith("https:"):
            entry["cacert"] = str(authority)
        elif not origin.startswith("https:"):
            entry.pop("cacert", None)
    if yaml.safe_dump(document) != before:
        files.write(cloud.state.clouds_yaml, yaml.safe_dump(document).encode())


def _entry(account: bootstrap_accounts.Account) -> Json:
    return {
        "auth": {
            "username": account.name,
            "password": account.password,
            "project_name": account.project_name,
            "user_domain_name": DOMAIN_NAME,
            "project_domain_name": DOMAIN_NAME,
        },
        "identity_api_version": "3",
        "region_name": REGION,
    }
