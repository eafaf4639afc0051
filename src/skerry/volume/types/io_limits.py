"""Translates the keys of QoS specs into the limits that QEMU enforces."""

from collections.abc import Mapping

from skerry.core.errors import Invalid
from skerry.volume.drivers.protocol import IoLimits

_DIRECTIONS = ("total", "read", "write")
# Cinder's name for each rate, such as "read_bytes_sec", and QEMU's, such as "bps-read".
_RATES = {
    f"{direction}_{unit}_sec": f"{prefix}-{direction}"
    for unit, prefix in (("bytes", "bps"), ("iops", "iops"))
    for direction in _DIRECTIONS
}
_KEYS = {
    "size_iops_sec",
    *(rate + suffix for rate in _RATES for suffix in ("", "_max", "_per_gb", "_per_gb_min")),
}
_HIGHEST = 10**15  # QEMU accepts no higher limit.


def validate_io_limits(specs: Mapping[str, str]) -> None:
    """Refuse now the limits that QEMU would refuse, so that no attachment fails for them later."""
    for key in specs.keys() & _KEYS:
        if not (specs[key].isascii() and specs[key].isdigit() and int(specs[key]) <= _HIGHEST):
            raise Invalid(f"'{key}' must be an integer from 0 to {_HIGHEST}, not '{specs[key]}'.")
    limits = resolve_io_limits(specs, size_gib=1)
    for rate, name in _RATES.items():
        total = f"total_{rate.partition('_')[2]}"
        if rate != total and name in limits and _RATES[total] in limits:
            raise Invalid(f"'{rate}' cannot be limited together with '{total}'.")
        if int(specs.get(f"{rate}_max", 0)) and name not in limits:
            raise Invalid(f"'{rate}_max' is a burst above '{rate}', which must be set too.")


def resolve_io_limits(specs: Mapping[str, str], size_gib: int) -> IoLimits:
    """Return the limits of a volume of this size. Zero is no limit, and other keys mean nothing."""

    def number(key: str) -> int:
        return int(specs.get(key, 0))

    limits = {"iops-size": number("size_iops_sec")}
    for rate, name in _RATES.items():
        scaled = max(number(f"{rate}_per_gb") * size_gib, number(f"{rate}_per_gb_min"))
        limits[name] = min(scaled or number(rate), _HIGHEST)
        if limits[name] and (burst := number(f"{rate}_max")):
            limits[f"{name}-max"] = max(burst, limits[name])
    return {name: value for name, value in limits.items() if value}
