"""What a share server's Kerberos and LDAP services change in its Ganesha."""

from pathlib import Path

from skerry.core import files
from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, id_of
from skerry.share.drivers.btrfs.nfs.syntax import quote
from skerry.share.drivers.btrfs.security import kerberos, name_service
from skerry.share.drivers.btrfs.security.workspace import GROUP, PASSWD, Etc, Workspace
from skerry.share.drivers.joining import KERBEROS, LDAP

_KEYTAB = Path("/etc/krb5.keytab")


def export_parameters(local: LocalServer) -> dict[str, str]:
    """Return how an export that Skerry makes authenticates its clients."""
    memberships = local.record.memberships
    parameters = {"SecType": "krb5, krb5i, krb5p" if KERBEROS in memberships else "sys"}
    # A user's further groups are then the directory's, and not the 16 that a client may claim.
    return parameters | ({"Manage_Gids": "true"} if memberships.keys() & {KERBEROS, LDAP} else {})


def update(local: LocalServer, own_config: Path) -> None:
    """Make the configuration of a Ganesha that does not run follow the server's memberships."""
    if not own_config.exists():
        return
    record, config = local.record, Configuration(own_config)
    block = config.top.block("NFS_KRB5")
    block.parameters = {"Active_krb5": "false"}
    if KERBEROS in record.memberships:
        principal = quote(f"nfs@{record.host_name}.{record.memberships[KERBEROS].realm}")
        block.parameters = {"Active_krb5": "true", "PrincipalName": principal}
        block.parameters |= {"KeytabPath": quote(_KEYTAB), "CCacheDir": quote("/run/ganesha")}
    own = {entry.export_id for entry in local.exports("NFS") if not entry.foreign_directory}
    for export in (each for each in config.top.blocks("EXPORT") if id_of(each) in own):
        export.parameters = export.without("Manage_Gids") | export_parameters(local)
    files.write(own_config, config.flattened().encode(errors="surrogateescape"))


def binds(local: LocalServer, directory: Path) -> dict[Path, Path]:
    """Return what Ganesha's sandbox needs in order to check tickets and to look users up."""
    memberships = local.record.memberships
    etc: Etc = {"passwd": PASSWD, "group": GROUP}
    if KERBEROS not in memberships:
        return name_service.binds(local, directory, etc) if LDAP in memberships else {}
    realm = memberships[KERBEROS].realm
    defaults = {
        "default_realm": realm.upper(),
        "default_rcache_name": "file2:/run/replays",
        "dns_canonicalize_hostname": "false",
        "dns_lookup_kdc": "false",
    }
    etc = {
        **etc,
        "krb5.conf": ["[libdefaults]", *(f"{key} = {value}" for key, value in defaults.items())],
        "idmapd.conf": ["[General]", f"Domain = {realm}", f"Local-Realms = {realm.upper()}"],
    }
    keytab = kerberos.keytab(Workspace.of(local, KERBEROS))
    return name_service.binds(local, directory, etc) | {_KEYTAB: keytab}
