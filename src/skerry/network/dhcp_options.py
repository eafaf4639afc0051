"""A port's extra DHCP options. Each value is parsed, since one server reads all of a network's."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

from skerry.core.errors import Invalid
from skerry.core.fields import Name, Text
from skerry.network.dns_names import parse_domain
from skerry.network.drivers.protocol import ROUTER_OPTION, DhcpOption
from skerry.network.ip_addresses import parse_ip

MAX_OPTIONS = 32
_MAX_BYTES = 250  # What fits an option of DHCPv4, in any encoding.
_MAX_ADDRESSES = 15

Stored = tuple[str, str, int]  # Name, value and IP version.
_Reader = Callable[[str, str], str | list[str]]


class ExtraOption(Struct, forbid_unknown_fields=True):
    opt_name: Name
    opt_value: Text | None  # None removes the option.
    ip_version: Literal[4, 6] = 4


def _text(value: str, name: str) -> str:
    if not value.isprintable():
        raise Invalid(f"The DHCP option '{name}' takes only printable characters.")
    return value


def _addresses(value: str, name: str) -> list[str]:
    if len(parts := value.split(",")) > _MAX_ADDRESSES:
        raise Invalid(f"The DHCP option '{name}' takes at most {_MAX_ADDRESSES} addresses.")
    return [str(parse_ip(part.strip("[] "), name)) for part in parts]


def _address(value: str, name: str) -> list[str]:
    return [str(parse_ip(value, name))]


def _domains(value: str, name: str) -> list[str]:
    return [parse_domain(part.strip(), name) for part in value.split(",")]


def _mtu(value: str, name: str) -> list[str]:
    if not (value.isascii() and value.isdigit() and 68 <= int(value) <= 65535):
        raise Invalid(f"The DHCP option '{name}' takes a number from 68 to 65535.")
    return [str(int(value))]


# By IP version and by dnsmasq's names, which are those that Neutron's users write.
_KNOWN: dict[int, dict[str, tuple[int, _Reader]]] = {
    4: {
        "router": (ROUTER_OPTION, _address),
        "dns-server": (6, _addresses),
        "log-server": (7, _addresses),
        "domain-name": (15, _text),
        "root-path": (17, _text),
        "mtu": (26, _mtu),
        "nis-domain": (40, _text),
        "nis-server": (41, _addresses),
        "ntp-server": (42, _addresses),
        "netbios-ns": (44, _addresses),
        "tftp-server": (66, _text),
        "bootfile-name": (67, _text),
        "smtp-server": (69, _addresses),
        "posix-timezone": (100, _text),
        "tzdb-timezone": (101, _text),
        "domain-search": (119, _domains),
        "tftp-server-address": (150, _addresses),
        "server-ip-address": (255, _address),
    },
    6: {
        "dns-server": (23, _addresses),
        "domain-search": (24, _domains),
        "sntp-server": (31, _addresses),
        "ntp-server": (56, _addresses),
        "bootfile-url": (59, _text),
    },
}
# PXELINUX's options and those for private use, apart from Microsoft's routes.
_NUMBERED_TEXTS = {str(number) for number in (209, 210, *range(224, 255)) if number != 249}


def changed(
    held: Sequence[Stored], asked: Sequence[ExtraOption], versions: set[int]
) -> list[Stored]:
    """Add, replace and remove options, for a port that has addresses of these IP versions."""
    options = {_identify(name, version)[0]: (name, value, version) for name, value, version in held}
    for each in asked:
        key, read = _identify(each.opt_name, each.ip_version)
        options.pop(key, None)
        if each.opt_value is not None:
            _check(each.opt_name, each.opt_value, key, read, each.ip_version in versions)
            options[key] = each.opt_name, each.opt_value, each.ip_version
    if len(options) > MAX_OPTIONS:
        raise Invalid(f"A port may have at most {MAX_OPTIONS} extra DHCP options.")
    return list(options.values())


def for_driver(name: str, value: str, version: int) -> DhcpOption:
    (_, number), read = _identify(name, version)
    parsed = read(value, name) if value else []
    if read in (_address, _addresses):
        ips = [ip for ip in parsed if (":" in ip) == (version == 6)]
        return DhcpOption(version, number, [f"[{ip}]" if version == 6 else ip for ip in ips])
    return DhcpOption(version, number, parsed)


def _check(name: str, value: str, key: tuple[int, int], read: _Reader, is_sent: bool) -> None:
    if not value and key == (4, ROUTER_OPTION):
        return  # The port is offered no default route.
    if not 0 < len(value.encode()) <= _MAX_BYTES:
        raise Invalid(f"The DHCP option '{name}' takes a value of 1 to {_MAX_BYTES} bytes.")
    parsed = read(value, name)
    for ip in parsed if is_sent and read in (_address, _addresses) else ():
        parse_ip(ip, name, key[0])


def _identify(name: str, version: int) -> tuple[tuple[int, int], _Reader]:
    """Return an option's IP version and number, and how its value is read."""
    for known, (number, read) in _KNOWN[version].items():
        if name in (known, str(number)):
            return (version, number), read
    if version == 4 and name in _NUMBERED_TEXTS:
        return (version, int(name)), _text
    raise Invalid(
        f"'{name}' is not a DHCPv{version} option that a port can have. "
        f"These are: {', '.join(_KNOWN[version])}."
    )
