"""Reading a security service's fields. What these functions return is safe in any configuration."""

import re
from ipaddress import ip_address

from skerry.core.errors import DriverError
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, KERBEROS, LDAP, SecurityService

_LABEL = r"[A-Za-z0-9_](?:[A-Za-z0-9_-]{0,61}[A-Za-z0-9_])?"
_NAME = rf"{_LABEL}(?:\.{_LABEL})*"
_HOST = rf"(?:{_NAME}|\[[0-9A-Fa-f:.]+\])"
_PORT = r"(?::[0-9]{1,5})?"
# For each type, the form of one of its servers, and how an error describes that.
_SERVER_FORMS = {
    ACTIVE_DIRECTORY: (_HOST, "a host name or an address"),
    KERBEROS: (_HOST + _PORT, "HOST or HOST:PORT"),
    LDAP: (rf"(?:ldaps?://)?{_HOST}{_PORT}/?", "HOST, HOST:PORT, or an ldap:// or ldaps:// URL"),
}


def validate(service: SecurityService) -> None:
    """Refuse a service that lacks a field which its type needs, or has one that is malformed."""
    for field in ("domain", "ou", "user", "password"):
        text = getattr(service, field) or ""
        if not text.isprintable() or text != text.strip():
            raise _fault(service, f"has a control character, or a space at an end, in '{field}'")
    hosts, resolvers = servers(service), name_servers(service)
    if service.type == LDAP:
        _require(service, "server")
        search_base(service)
        if service.user or service.password:  # A name with no password binds anonymously.
            _require(service, "user", "password")
    else:
        _require(service, "domain", "user", "password")
        realm(service)
    if service.type == KERBEROS and service.ou:
        raise _fault(service, "has an 'ou', which Kerberos does not know")
    if service.type == ACTIVE_DIRECTORY and "%" in (service.user or ""):
        raise _fault(service, "has a '%' in 'user', which Samba takes for the start of a password")
    if service.default_ad_site and not re.fullmatch(_LABEL, service.default_ad_site):
        raise _fault(service, "has a 'default_ad_site' that is not one label of a DNS name")
    if not resolvers and (service.type == ACTIVE_DIRECTORY or not _are_addresses(hosts)):
        raise _fault(service, "needs a 'dns_ip', or a 'server' that is an address")


def realm(service: SecurityService) -> str:
    """Return the realm of an Active Directory or Kerberos service, in lower case."""
    if not re.fullmatch(_NAME, name := (service.domain or "").removesuffix(".")):
        raise _fault(service, f"has the 'domain' '{service.domain}', which is not a DNS name")
    return name.lower()


def servers(service: SecurityService) -> list[str]:
    """Return the directory servers. An IPv6 address is in brackets."""
    pattern, form = _SERVER_FORMS[service.type]
    found = [f"[{x}]" if ":" in x and _is_address(x) else x for x in _items(service.server)]
    for each in found:
        if not re.fullmatch(pattern, each):
            raise _fault(service, f"has the 'server' '{each}', which is not {form}")
    return found


def host_of(server: str) -> str:
    """Return one of `servers` without its scheme and its port."""
    return re.sub(r"^ldaps?://|(:[0-9]+)?/?$", "", server)


def name_servers(service: SecurityService) -> list[str]:
    """Return the DNS servers. Those of a Windows domain are by default its controllers."""
    for each in (found := _items(service.dns_ip)):
        if not _is_address(each):
            raise _fault(service, f"has the 'dns_ip' '{each}', which is not an address")
    if not found and service.type == ACTIVE_DIRECTORY:
        return [each for each in _items(service.server) if _is_address(each)]
    return found


def search_base(service: SecurityService) -> str:
    """Return the entry below which an LDAP service has its users and groups."""
    unit, suffix = service.ou or "", _suffix(service)
    if unit and "=" not in unit:
        unit = f"ou={_escaped(unit)}"
    if not (unit or suffix):
        raise _fault(service, "needs a 'domain' or an 'ou', which says where the users are")
    is_whole = unit.replace(" ", "").lower().endswith(suffix.replace(" ", "").lower())
    return unit if is_whole else ",".join(filter(None, (unit, suffix)))


def bind_name(service: SecurityService) -> str | None:
    """Return whom to bind to an LDAP service as. A plain name is a `cn` below the domain."""
    if not service.user or re.search("[=@]", service.user):
        return service.user or None
    return f"cn={_escaped(service.user)},{_suffix(service) or search_base(service)}"


def _suffix(service: SecurityService) -> str:
    if not service.domain or "=" in service.domain:
        return service.domain or ""
    return ",".join(f"dc={label}" for label in realm(service).split("."))


def _escaped(value: str) -> str:
    return re.sub(r'[\\,+"<>;#]', r"\\\g<0>", value)


def _items(text: str | None) -> list[str]:
    return (text or "").replace(",", " ").split()


def _are_addresses(hosts: list[str]) -> bool:
    return bool(hosts) and all(_is_address(host_of(each).strip("[]")) for each in hosts)


def _is_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return "%" not in text  # A scope may hold any text.


def _require(service: SecurityService, *fields: str) -> None:
    if missing := [f"'{field}'" for field in fields if not getattr(service, field)]:
        raise _fault(service, f"has no {' and no '.join(missing)}")


def _fault(service: SecurityService, predicate: str) -> DriverError:
    return DriverError(f"The {service.type} security service {predicate}.")
