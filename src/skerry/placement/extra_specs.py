"""Matching a type's extra specs against what a back end can do."""

import operator
from collections.abc import Callable, Mapping

from skerry.core.fields import truth

_SCOPE = "capabilities:"
_NUMERIC: Mapping[str, Callable[[float, float], bool]] = {
    "=": operator.ge,  # OpenStack reads a single sign as "at least".
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
}
_TEXTUAL: Mapping[str, Callable[[str, str], bool]] = {
    "s==": operator.eq,
    "s!=": operator.ne,
    "s<": operator.lt,
    "s<=": operator.le,
    "s>": operator.gt,
    "s>=": operator.ge,
    "<in>": operator.contains,
}


def unmet(specs: Mapping[str, str], capabilities: Mapping[str, object]) -> str | None:
    """Return the first spec that fails. Those of a scope other than `capabilities:` are ignored."""
    for key, wanted in specs.items():
        if ":" in key and not key.startswith(_SCOPE):
            continue
        offered = offer(key, capabilities)
        choices = offered if isinstance(offered, list) else [offered]
        if not any(choice is not None and _matches(choice, wanted) for choice in choices):
            return f"{key}={wanted}"
    return None


def offer(key: str, capabilities: Mapping[str, object]) -> object:
    """Return the capability that a spec is about. Further colons lead into nested ones."""
    found: object = capabilities
    for name in key.removeprefix(_SCOPE).split(":"):
        found = found.get(name) if isinstance(found, Mapping) else None
    return found


def _matches(offered: object, wanted: str) -> bool:
    sign, _, operand = (part.strip() for part in wanted.strip().partition(" "))
    if isinstance(offered, bool) or sign == "<is>":
        return truth(wanted) is not None and truth(offered) == truth(wanted)
    if sign == "<or>":
        return str(offered) in map(str.strip, operand.split("<or>"))
    if sign in _TEXTUAL:
        return _TEXTUAL[sign](str(offered), operand)
    if sign in _NUMERIC:
        try:
            return _NUMERIC[sign](float(str(offered)), float(operand))
        except ValueError:
            return False
    return str(offered) == wanted.strip()
