"""Every route, every page and the log are searched for every secret that the cloud holds."""

import logging
import re
import secrets

import pytest

from skerry.core.table import TABLES
from skerry.dashboard.pages import KINDS
from skerry.http.microversions import parse
from tests.compute import factories as compute
from tests.dashboard import showcase
from tests.dashboard.plain_http import Visitor
from tests.share import factories as shares
from tests.support import routes
from tests.support.routes import masked, rehearsal, targets
from tests.support.scenarios import id_in
from tests.volume import factories as volumes
from tests.volume.disks import key_of

# Whoever has one of these can use a resource, so only members see them.
FOR_MEMBERS = {
    "access_rules.access_key",
    "security_services.password",
    "servers.user_data",  # As in Nova, an administrator sees it, and whoever rebuilds the server.
    "volume_attachments.connection",
}
FOR_NOBODY = {
    *("users.password_hash", "application_credentials.secret_hash", "volume_transfers.key_hash"),
    "share_transfers.key_hash",
    *("guests.admin_password", "volume_attachments.connector"),
}
# Nobody is shown the passphrase in one of these. Each is a copy of a volume's key.
KEYS = {"volumes.encryption_key", "volumes.other_key", "volume_backups.encryption_key"}
NOT_SECRET = {
    "guests.connections",  # The ids of ports and attachments.
    "volume_encryption_types.key_size",
    *("servers.key_name", "servers.public_key", "key_pairs.public_key"),
    "servers.encrypted_password",  # Only the holder of the server's private key can read it.
    *("servers.key_type", "deleted_servers.key_type", "deleted_servers.key_name"),
    # These are cleared when a server is deleted.
    *(f"deleted_servers.{name}" for name in ("user_data", "public_key", "encrypted_password")),
}
_SUSPECT = re.compile("pass|secret|key|hash|token|credential(?!_id)|connect|user_data")


pytestmark = pytest.mark.settings(
    *(f"volume.backends.{name}.target_protocol=iscsi" for name in ("alpha", "beta", "gamma"))
)


def test_every_column_that_may_hold_a_secret_is_classed():
    columns = {f"{table.sql.name}.{column.name}" for table in TABLES for column in table.c}
    suspects = {each for each in columns if _SUSPECT.search(each.partition(".")[2])}
    assert suspects == FOR_MEMBERS | FOR_NOBODY | KEYS | NOT_SECRET


def stored(cloud):
    """Return the secrets in the database, each with the name of its column."""
    tables, found = {table.sql.name: table for table in TABLES}, {}
    with cloud.node.db.read() as tx:
        for name in FOR_MEMBERS | FOR_NOBODY:
            table, _, column = name.partition(".")
            values = (getattr(row, column) for row in tables[table].all(tx))
            texts = (each.get("password") if isinstance(each, dict) else each for each in values)
            found |= dict.fromkeys(filter(None, texts), name)
    return found


@pytest.fixture
def furnished(cloud, caplog):
    """Return specimens with which each view is about a row that has a secret, and all secrets."""
    caplog.set_level(logging.DEBUG, "skerry")
    user, password = cloud.demo, secrets.token_hex(8)
    specimens = routes.furnish(cloud, user, "name")
    share = f"{shares.SHARES}/{specimens['share']['hosted_share']}"
    snapshot = shares.make_snapshot(user, share)
    user.act(snapshot, "allow_access", {"access_type": "user", "access_to": "auditor"})
    rule = shares.allow(user, share, "alice", kind="user")
    specimens["share"] |= {"share_id": id_in(share), "snapshot_id": id_in(snapshot)}
    specimens["share"] |= {"rule_id": rule["id"]}
    encrypted = volumes.make_volume(user, volume_type=volumes.encrypted_type(cloud))
    specimens["volume"]["backup_id"] = id_in(volumes.make_backup(user, encrypted))
    connector = volumes.CONNECTOR | {"password": secrets.token_hex(8)}
    attachment, _ = volumes.connect(user, volume := volumes.make_volume(user), connector=connector)
    specimens["volume"] |= {"attachment_id": id_in(attachment), "volume_id": id_in(volume)}
    server = compute.make_server(user, secrets.token_hex(8), adminPass=password)
    specimens["compute"]["server_id"] = specimens["node"]["resource_id"] = id_in(server)
    cloud.settle()
    known = stored(cloud) | {password: "guests.admin_password"}  # It goes once the guest has it.
    assert set(known.values()) == FOR_MEMBERS | FOR_NOBODY
    tokens = {each.http.headers["X-Auth-Token"]: "a token" for each in (user, cloud.admin)}
    return specimens, known | tokens | {key_of(cloud, encrypted).passphrase: "a volume's key"}


def shown(text, known):
    return {column for secret, column in known.items() if secret in text}


def versions_of(target):
    """Return the lowest and the highest microversion of a route."""
    if not (target.api.versions and target.route.base):
        return [None]
    lowest = target.route.since or target.api.versions.lowest
    return sorted({str(lowest), target.version}, key=parse)


@pytest.mark.slow
def test_no_reply_shows_a_secret_to_whom_it_should_not(cloud, furnished, caplog):
    specimens, known = furnished
    reader = cloud.new_user("reader", cloud.demo.project_id)
    callers = {"reader": reader, "stranger": cloud.stranger, "member": cloud.demo}
    callers["admin"] = cloud.admin
    seen, faults = set(), []
    with rehearsal(cloud):
        for target in targets():
            values, body = target.path_values(specimens), target.body(specimens)
            query = target.query(specimens) | {"all_tenants": 1}
            for role, user in callers.items():
                allowed = FOR_MEMBERS if role in ("member", "admin") else set()
                for version in versions_of(target):
                    reply = target.send(user, values, body, query=query, version=version)
                    assert reply.status_code < 500, target
                    seen |= (columns := shown(reply.text, known))
                    faults += [f"{target} {version}: {role} saw {c}" for c in columns - allowed]
            if target.verb == "GET" and not target.fields:
                faults += guessable(target, reader, query, known)
    assert not faults, "\n".join(faults)
    assert seen == FOR_MEMBERS
    logged = [each.getMessage() for each in (*caplog.get_records("setup"), *caplog.records)]
    assert shown("".join(logged), known) == set()


def guessable(target, reader, query, known):
    """A list that filters or sorts by a secret gives it away too."""
    for column in FOR_MEMBERS:
        name, secret = column.partition(".")[2], next(s for s in known if known[s] == column)
        for asked in ({name: secret}, {"sort_key": name}):
            absent = {key: f"{value}0" for key, value in asked.items()}
            one, other = (target.send(reader, {}, query=query | each) for each in (asked, absent))
            # Glance repeats the query in its link to the first page.
            said = {re.sub(r'"first":"[^"]*"', "", masked(each)[1]) for each in (one, other)}
            if one.status_code != other.status_code or (one.is_success and len(said) > 1):
                yield f"{target} heeds {asked}"


@pytest.mark.slow
def test_the_dashboard_shows_a_reader_no_secret(cloud, furnished):
    specimens, known = furnished
    share, volume = specimens["share"], specimens["volume"]
    ids = showcase.populate(cloud.demo, cloud.admin, run_schedules=cloud.run_periodic) | {
        "shares": share["share_id"],
        "share-snapshots": share["snapshot_id"],
        "share-rules": share["rule_id"],
        "security-services": share["service_id"],
        "volumes": volume["volume_id"],
        "volume-backups": volume["backup_id"],
        "servers": specimens["compute"]["server_id"],
    }
    assert ids.keys() == KINDS.keys()
    known |= stored(cloud)

    def seen_by(user):
        pages = [Visitor(user).get(path) for path in showcase.every_page(ids)]
        assert sum(page.status_code == 200 for page in pages) > len(ids)
        return shown("".join(page.text for page in pages), known)

    assert seen_by(cloud.new_user("reader", cloud.demo.project_id)) == set()
    assert seen_by(cloud.demo) == {"access_rules.access_key"}


def test_a_tenant_is_not_shown_the_password_of_a_security_service_that_is_lent(cloud):
    services, network_id = "/share/v2/security-services", shares.make_share_network(cloud.demo)
    lent = cloud.admin.post(services, security_service={"type": "ldap", "password": "theirs"})
    joining = {"security_service_id": lent["id"]}
    cloud.admin.act(f"{shares.SHARE_NETWORKS}/{network_id}", "add_security_service", joining)
    for user, password in ((cloud.demo, None), (cloud.admin, "theirs")):
        (view,) = user.get(f"{services}/detail", share_network_id=network_id)
        assert view["password"] == password
