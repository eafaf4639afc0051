"""The page of commands, from their own help."""

from collections.abc import Iterator
from typing import Any

import typer.main

from skerry.cli.main import app
from skerry.reference import markdown

_OPENING = "`skerry COMMAND --help` says the same. Several commands have these options:"
_COMMON = ("--state-dir", "--json", "--hard-shutdown", "--wait")
_HEADINGS = ("Parameter", "Meaning", "Default")


def page() -> str:
    common: dict[str, tuple[str, ...]] = {}
    sections = []
    for name, command in _commands(typer.main.get_command(app), "skerry"):
        usage, rows = [name], []
        for parameter in sorted(command.params, key=lambda each: each.nargs == -1):
            row, flag = _row(parameter), parameter.opts[0]
            usage.append(
                _spelling(parameter) if parameter.required else f"[{_spelling(parameter)}]"
            )
            if parameter.help and not (flag in _COMMON and common.setdefault(flag, row) == row):
                rows.append(row)
        sections += [f"## {name}", " ".join(command.help.split()), f"`{' '.join(usage)}`"]
        sections.append(markdown.table(_HEADINGS, rows))
    return markdown.page(
        "Commands", _OPENING, markdown.table(_HEADINGS, common.values()), *sections
    )


def _commands(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{name} {word}")


def _spelling(parameter: Any) -> str:
    value = str(parameter.metavar or parameter.name.upper())
    if parameter.param_type_name == "argument":
        return value.strip("[].") + ("..." if parameter.nargs == -1 else "")
    flags = " | ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _row(parameter: Any) -> tuple[str, ...]:
    shown = parameter.show_default if isinstance(parameter.show_default, str) else parameter.default
    shown = f"`{parameter.opts[0]}`" if shown is True else shown
    defaults = [parameter.envvar and f"`${parameter.envvar}`", shown and str(shown)]
    return f"`{_spelling(parameter)}`", parameter.help, "; otherwise ".join(filter(None, defaults))
