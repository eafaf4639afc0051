"""The pages of flavors."""

from collections.abc import Callable, Sequence

from skerry.dashboard import actions, cells, forms
from skerry.dashboard.actions import Action, Request, action_on
from skerry.dashboard.api_client import Item
from skerry.dashboard.cells import (
    DESCRIPTION,
    Code,
    Ref,
    Shortcut,
    field,
    gib,
)
from skerry.dashboard.forms import Field, Option, Picker
from skerry.dashboard.kinds import Kind, Panel

_FLAVORS = "/compute/v2.1/flavors"
_PUBLIC = "os-flavor-access:is_public"


PICKER = Picker(
    "flavors",
    note=lambda each: f"{each['vcpus']} vCPU, {each['ram']} MiB, {each['disk']} GiB disk",
    sort_key="memory_mb",
)


def _new_flavor(_: Item) -> list[Field]:
    return [
        forms.name_field(required=True),
        Field("vcpus", "vCPUs", "number", required=True, default="1"),
        Field("ram", "RAM in MiB", "number", required=True, default="1024"),
        Field(
            "disk",
            "Root disk in GiB",
            "number",
            required=True,
            default="10",
            hint="With 0, a server must boot from a volume.",
        ),
        Field(_PUBLIC, "Every project may use it", "flag", default="on"),
        forms.DESCRIPTION,
    ]


def _access(name: str, label: str, projects: Callable[[Item], Sequence[Option] | Picker]) -> Action:
    return Action(
        label.lower().replace(" ", "-"),
        label,
        action_on(_FLAVORS, name),
        lambda flavor: [Field("tenant", "Project", "select", projects(flavor), required=True)],
    )


def _allowed(flavor: Item) -> list[str]:
    found = flavor.api.find(f"{_FLAVORS}/{flavor['id']}/os-flavor-access") or []
    return [each["tenant_id"] for each in found]


def _allowed_options(flavor: Item) -> list[Option]:
    found = (
        flavor.api.find(f"/identity/v3/projects/{each}") or {"id": each}
        for each in _allowed(flavor)
    )
    return forms.options(found)


_GRANT = _access("addTenantAccess", "Add project", lambda _: Picker("projects"))
_REVOKE = _access("removeTenantAccess", "Remove project", _allowed_options)
_SET_SPEC = Action(
    "set-spec",
    "Set extra spec",
    Request("POST", _FLAVORS + "/{id}/os-extra_specs", "extra_specs"),
    lambda _: [Field("key", "Key", required=True), Field("value", "Value", required=True)],
    body=lambda _, values: {values["key"]: values["value"]},
)
_UNSET_SPEC = Action(
    "unset-spec",
    "Remove extra spec",
    Request("DELETE", _FLAVORS + "/{id}/os-extra_specs/{key}"),
    lambda flavor: [
        Field("key", "Key", "select", forms.words(*flavor["extra_specs"]), required=True)
    ],
    body=actions.no_body,
)


def _panels(flavor: Item) -> list[Panel]:
    specs = [
        (Code(key), Code(value), Shortcut(_UNSET_SPEC, {"key": key}))
        for key, value in flavor["extra_specs"].items()
    ]
    panels = [
        Panel(
            "Extra specs",
            "It has none.",
            headings=("Key", "Value", ""),
            rows=specs,
            actions=[_SET_SPEC],
        )
    ]
    if flavor.api.caller.is_admin and not flavor[_PUBLIC]:
        rows = [
            (Ref("projects", each), Shortcut(_REVOKE, {"tenant": each}))
            for each in _allowed(flavor)
        ]
        panels.append(
            Panel(
                "Projects",
                "No project may use it.",
                headings=("Project", ""),
                rows=rows,
                actions=[_GRANT],
            )
        )
    return panels


FLAVORS = Kind(
    "flavors",
    "flavor",
    _FLAVORS,
    {
        "vCPUs": field("vcpus"),
        "RAM": field("ram", lambda size: f"{size:,} MiB"),
        "Root disk": gib("disk"),
        "Public": cells.yes_or_no(_PUBLIC),
    },
    about="The sizes that a server can have.",
    empty="An administrator creates them.",
    where={"is_public": "none"},
    sorts={"Name": "name", "vCPUs": "vcpus", "RAM": "memory_mb", "Root disk": "root_gb"},
    status=None,
    facts={"Description": DESCRIPTION},
    owner=None,
    panels=_panels,
    creations=[
        Action(
            "new",
            "Create flavor",
            Request("POST", _FLAVORS, "flavor"),
            _new_flavor,
            makes="flavors",
        )
    ],
    actions=[actions.deletion(_FLAVORS, "flavor", "Servers that have it keep their size.")],
    panel_actions=[_SET_SPEC, _UNSET_SPEC, _GRANT, _REVOKE],
)
