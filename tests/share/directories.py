"""Real directory servers, each on a host of a tenant's network: Samba, slapd, and MIT's KDC."""

import socket
import subprocess
from contextlib import contextmanager

from skerry.cli.client import until
from skerry.host import daemons, namespaces, programs
from skerry.network.local_ports.exec import exec_namespace

ADDRESS = "10.0.0.250"
ADMIN_PASSWORD, USER_PASSWORD = "Adm1n pass#word$x", "Us3r-password"
DOMAIN, REALM, BASE = "office.example", "LAB.EXAMPLE", "dc=lab,dc=example"
UIDS, STAFF_GID = {"alice": 5001, "bertha": 5002}, 6001

WINDOWS = {"type": "active_directory", "dns_ip": ADDRESS, "domain": DOMAIN}
WINDOWS |= {"user": "Administrator", "password": ADMIN_PASSWORD}
KERBEROS = {"type": "kerberos", "server": ADDRESS, "domain": REALM}
KERBEROS |= {"user": "skerry/admin", "password": ADMIN_PASSWORD}
LDAP = {"type": "ldap", "server": ADDRESS, "domain": REALM.lower()}
LDAP |= {"user": "admin", "password": ADMIN_PASSWORD}


class Host:
    """Runs programs in a network namespace, with a /run, a resolver and a krb5.conf of its own."""

    def __init__(self, directory, realm):
        self.directory, self._children = directory, []
        (directory / "run").mkdir(parents=True)
        (directory / "resolv.conf").write_text(f"nameserver {ADDRESS}\n")
        (directory / "krb5.conf").write_text(krb5_conf(realm))

    @contextmanager
    def serving(self, cloud, subnet):
        """Run at `ADDRESS` on a subnet. The data is made the first time, and then kept."""
        with exec_namespace(cloud.node.network, subnet["network_id"], ADDRESS) as self._namespace:
            try:
                if not (self.directory / "log").exists():
                    self.create()
                self.serve()
                yield self
            finally:
                self.stop()

    def run(self, *command, **options):
        return programs.run(*self._prefix(), *command, timeout=300, **options)

    def start(self, *command, ports):
        with (self.directory / "log").open("ab") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            child = subprocess.Popen(
                [*self._prefix(), *command], env=programs.ENVIRONMENT, **options
            )
        self._children.append(child)
        for port in ports:
            until(lambda port=port: self._accepts(port), f"{command[0]} to listen on {port}")

    def stop(self):
        daemons.terminate(namespaces.processes(self._namespace))
        while self._children:
            self._children.pop().wait()

    def _prefix(self):
        own = ["--bind", self.directory / "run", "/run", "--setenv", "KRB5CCNAME", "/run/tickets"]
        own += ["--bind", self.directory / "resolv.conf", "/etc/resolv.conf"]
        own += ["--setenv", "KRB5_CONFIG", self.directory / "krb5.conf"]
        return [*namespaces.enter(self._namespace), "bwrap", "--dev-bind", "/", "/", *own]

    def _accepts(self, port):
        with namespaces.call_in(self._namespace, socket.socket) as opened:
            return opened.connect_ex((ADDRESS, port)) == 0


def krb5_conf(realm):
    return (
        f"[libdefaults]\ndefault_realm = {realm}\ndns_canonicalize_hostname = false\n"
        f"[realms]\n{realm} = {{\nkdc = {ADDRESS}\n}}\n"
    )


class DomainController(Host):
    """A Windows domain, with the users alice, bertha and carol. Bertha is in `Sales Team`."""

    def __init__(self, directory):
        super().__init__(directory, DOMAIN.upper())
        self._config = f"--configfile={directory}/etc/smb.conf"

    def create(self):
        directory = self.directory
        self.run(
            *("samba-tool", "domain", "provision", f"--targetdir={directory}", "-s", "/dev/null"),
            *(f"--realm={DOMAIN}", "--domain=HEADOFFICE", "--host-name=dc", f"--host-ip={ADDRESS}"),
            *(f"--adminpass={ADMIN_PASSWORD}", f"--option=log file={directory}/log"),
            *("--option=dns forwarder=", "--option=server services=-nbt,-dnsupdate,-kcc,-drepl"),
        )
        for name in ("alice", "bertha", "carol"):
            self.tool("user", "create", name, USER_PASSWORD)
        self.tool("group", "add", "Sales Team")
        self.tool("group", "addmembers", "Sales Team", "bertha")

    def serve(self):
        command = ("samba", "--foreground", "--model=single", self._config)
        self.start(*command, ports=(53, 88, 389, 445))

    def tool(self, *arguments):
        return self.run("samba-tool", *arguments, self._config)

    def keytab_of(self, host):
        """Make an account for a client machine, and return its keys."""
        name = f"{host.upper()}$"
        self.tool("computer", "create", host)
        self.tool("user", "setpassword", name, "--random-password")
        self.tool("domain", "exportkeytab", self.directory / "keytab", f"--principal={name}")
        return (self.directory / "keytab").read_bytes()

    def computers(self):
        return {name.lower() for name in self.tool("computer", "list").split()} - {"dc$"}


class UnixDirectory(Host):
    """A Kerberos realm and an LDAP directory, with alice and bertha. Alice is in `staff`."""

    def __init__(self, directory):
        super().__init__(directory, REALM)

    def create(self):
        directory = self.directory
        (directory / "acl").write_text(f"skerry/admin@{REALM} *\n")
        with (directory / "krb5.conf").open("a") as config:
            kept = {"database_name": "principals", "key_stash_file": "stash", "acl_file": "acl"}
            lines = [f"{key} = {directory / name}" for key, name in kept.items()]
            print("[realms]", f"{REALM} = {{", *lines, "}", sep="\n", file=config)
        self.run("kdb5_util", "create", "-s", "-P", ADMIN_PASSWORD)
        self.run("kadmin.local", "add_principal", "-pw", ADMIN_PASSWORD, "skerry/admin")
        for name in UIDS:
            self.run("kadmin.local", "add_principal", "-pw", USER_PASSWORD, name)
        self.set_ldap_password(ADMIN_PASSWORD)
        self.run("slapadd", "-f", directory / "slapd.conf", stdin=_entries())

    def set_ldap_password(self, password):
        schemas = [f"include /etc/ldap/schema/{name}.schema" for name in ("core", "cosine", "nis")]
        lines = [*schemas, "modulepath /usr/lib/ldap", "moduleload back_mdb", "database mdb"]
        lines += [f"directory {self.directory}", f"suffix {BASE}", f"rootdn cn=admin,{BASE}"]
        lines += [f'rootpw "{password}"', "access to * by users read", ""]
        (self.directory / "slapd.conf").write_text("\n".join(lines))

    def serve(self):
        self.start("slapd", "-d", "0", "-f", self.directory / "slapd.conf", ports=[389])
        self.start("krb5kdc", "-n", ports=[88])
        self.start("kadmind", "-nofork", ports=[749])

    def keytab_of(self, host):
        """Make a principal for a client machine, and return its keys."""
        principal = f"host/{host}.{REALM.lower()}"
        self.run("kadmin.local", "add_principal", "-randkey", principal)
        self.run("kadmin.local", "ktadd", "-k", self.directory / "keytab", principal)
        return (self.directory / "keytab").read_bytes()

    def nfs_principals(self):
        return self.run("kadmin.local", "list_principals", "nfs/*").split()


def _entries():
    entries = [f"dn: {BASE}\nobjectClass: domain\ndc: lab\n"]
    entries += [
        f"dn: uid={name},{BASE}\nobjectClass: account\nobjectClass: posixAccount\nuid: {name}\n"
        f"cn: {name}\nuidNumber: {uid}\ngidNumber: {uid}\nhomeDirectory: /\n"
        for name, uid in UIDS.items()
    ]
    group = f"objectClass: posixGroup\ncn: staff\ngidNumber: {STAFF_GID}\nmemberUid: alice\n"
    return "\n".join([*entries, f"dn: cn=staff,{BASE}\n{group}"])
