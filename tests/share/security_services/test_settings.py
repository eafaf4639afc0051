"""Reading a security service's fields as people write them."""

import pytest

from skerry.core.errors import DriverError
from skerry.share.drivers import security_settings
from skerry.share.drivers.joining import SecurityService
from tests.share.directories import BASE, KERBEROS, LDAP, WINDOWS


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (WINDOWS | {"user": None, "password": ""}, "no 'user' and no 'password'"),
        (WINDOWS | {"dns_ip": None, "server": "dc.office.example"}, "needs a 'dns_ip'"),
        (WINDOWS | {"dns_ip": "dc.office.example"}, "not an address"),
        (WINDOWS | {"domain": "office example"}, "not a DNS name"),
        (WINDOWS | {"user": "name%password"}, "a '%' in 'user'"),
        (KERBEROS | {"server": "kdc}"}, "not HOST or HOST:PORT"),
        (KERBEROS | {"ou": "files"}, "has an 'ou'"),
        (LDAP | {"server": "ldapi:///"}, "not HOST, HOST:PORT"),
        (LDAP | {"password": "two\nlines"}, "control character"),
        (LDAP | {"password": None}, "no 'password'"),
        (LDAP | {"domain": None}, "needs a 'domain' or an 'ou'"),
    ],
)
def test_a_service_that_cannot_work_is_refused_by_its_field(fields, said):
    with pytest.raises(DriverError, match=said):
        security_settings.validate(SecurityService(**fields))


@pytest.mark.parametrize(
    ("changes", "base", "name"),
    [
        ({}, BASE, f"cn=admin,{BASE}"),
        ({"domain": BASE, "ou": "People"}, f"ou=People,{BASE}", f"cn=admin,{BASE}"),
        ({"ou": f"ou=People,{BASE}", "user": "uid=x,o=y"}, f"ou=People,{BASE}", "uid=x,o=y"),
        ({"domain": None, "ou": "o=lab", "user": None}, "o=lab", None),
    ],
)
def test_an_ldap_directory_is_named_by_its_domain_or_its_entries(changes, base, name):
    service = SecurityService(**LDAP | changes)
    assert security_settings.search_base(service) == base
    assert security_settings.bind_name(service) == name


def test_servers_are_listed_with_commas_or_spaces():
    service = SecurityService(**LDAP | {"server": "fd00::1, ldaps://a.example:636/ 10.0.0.1:389"})
    hosts = map(security_settings.host_of, security_settings.servers(service))
    assert list(hosts) == ["[fd00::1]", "a.example", "10.0.0.1"]
