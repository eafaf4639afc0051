"""Loading and validating the settings, from a TOML file and the command line."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from skerry.backup.settings import BackupSettings
from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.node.profiles import PROFILES
from skerry.node.settings import Settings


def load(file: Path | None, assignments: Sequence[str], flags: Json, remembered: Json) -> Settings:
    """Merge the settings. Later ones win: the profile, `remembered`, the file, `--set`, flags."""
    layers = [remembered, _read(file) if file else {}, *map(_assignment, assignments), flags]
    try:
        return _settings(layers)
    except Invalid as error:
        if file and _complaint([layers[0], *layers[2:]]) != str(error):
            raise Invalid(f"{file}: {error}") from None
        raise


def load_backup(file: Path | None, assignments: Sequence[str]) -> BackupSettings:
    """Read only the table `backup`. The rest may be incomplete without a cloud's saved settings."""
    document = reduce(_merge, [_read(file) if file else {}, *map(_assignment, assignments)])
    return _settings([{"backup": document.get("backup", {})}]).backup


def _complaint(layers: Sequence[Json]) -> str | None:
    try:
        _settings(layers)
    except Invalid as error:
        return str(error)
    return None


def _settings(layers: Sequence[Json]) -> Settings:
    document = reduce(_merge, layers)
    profile = PROFILES.get(str(document.get("profile", "single")), {})
    document = _merge(profile, document)
    _check(document, inspect.type_info(Settings), "")
    return msgspec.convert(document, Settings, strict=False)


def _read(file: Path) -> Json:
    try:
        raw = file.read_bytes()
        if file.suffix == ".json":  # As a restore leaves it.
            return msgspec.json.decode(raw, type=Json)
        # Windows editors write a byte order mark, and PowerShell writes UTF-16.
        is_wide = raw.startswith((b"\xff\xfe", b"\xfe\xff"))
        return tomllib.loads(raw.decode("utf-16" if is_wide else "utf-8-sig"))
    except OSError as error:
        raise Invalid(f"The configuration {file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"The configuration {file} is not in UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"The configuration {file} is not valid TOML: {error}.") from None
    except msgspec.DecodeError as error:
        raise Invalid(f"The configuration {file} is not valid JSON: {error}.") from None


def _assignment(text: str) -> Json:
    """Read KEY=VALUE. A list or a table is TOML; other text takes the setting's type later."""
    key, equals, text_value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise Invalid(f"--set takes KEY=VALUE, not '{text}'.")
    value: Any = text_value
    if text_value.startswith(("[", "{", '"', "'")) and key != "listen":
        try:
            value = tomllib.loads(f"value = {text_value}")["value"]
        except tomllib.TOMLDecodeError:
            raise Invalid(f"The value of {key} is not valid TOML: {text_value}") from None
    for name in reversed(key.split(".")):
        value = {name: value}
    return dict(value)


def _merge(below: Json, above: Json) -> Json:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, dict) and isinstance(below.get(key), dict)
        merged[key] = _merge(below[key], value) if both_tables else value
    return merged


def _check(value: Any, kind: inspect.Type, path: str) -> None:
    """Validate from the inside out, as msgspec's own errors leave out the keys of tables."""
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    if isinstance(kind, inspect.LiteralType) and value not in kind.values:
        choices = ", ".join(map(str, kind.values))
        raise Invalid(
            f"The configuration is wrong at '{path.rstrip('.')}': {value!r} is none of {choices}."
        )
    if isinstance(value, dict) and isinstance(kind, inspect.DictType):
        for name, entry in value.items():
            _check(entry, kind.value_type, f"{path}{name}.")
    elif isinstance(value, dict) and isinstance(kind, inspect.StructType):
        fields = {field.name: field.type for field in kind.fields}
        for name, entry in value.items():
            if name not in fields:
                nearest = _nearest(name, [path + each for each in fields])
                raise Invalid(f"There is no setting '{path}{name}'. The nearest is '{nearest}'.")
            _check(entry, fields[name], f"{path}{name}.")
        try:
            msgspec.convert(value, kind.cls, strict=False)
        except msgspec.ValidationError as error:
            problem, _, place = str(error).partition(" - at ")
            key = (path + place.partition("`$.")[2].removesuffix("`")).rstrip(".")
            where = f" at '{key}'" if key else ""
            raise Invalid(f"The configuration is wrong{where}: {problem}.") from None


def _nearest(name: str, siblings: list[str]) -> str:
    """Suggest the key that was meant. One in the same table wins, unless another is far closer."""

    def likeness(key: str) -> float:
        ratio = difflib.SequenceMatcher(None, name.lower(), key.rpartition(".")[2]).ratio()
        return ratio + (0.2 if key in siblings else 0)

    return max([*siblings, *_keys()], key=likeness)


def _keys(kind: inspect.Type | None = None, path: str = "") -> Iterator[str]:
    """Yield every setting's key. NAME stands for that of a back end or a host."""
    kind = kind or inspect.type_info(Settings)
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            yield from _keys(field.type, f"{path}{field.name}.")
    elif isinstance(kind, inspect.DictType) and isinstance(kind.value_type, inspect.StructType):
        yield from _keys(kind.value_type, f"{path}NAME.")
    else:
        yield path.rstrip(".")
