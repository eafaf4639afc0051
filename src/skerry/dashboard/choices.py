"""The options that a field shows: what is chosen, and the first few that match its search."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from skerry.dashboard import tables
from skerry.dashboard.api_client import ApiClient, Item
from skerry.dashboard.forms import Entries, Field, Option, Picker
from skerry.dashboard.pages import KINDS
from skerry.http.in_process import Window

# Each check box is a stop of the Tab key, and a whole select is one.
_MOST_BOXES, _MOST_OPTIONS = 6, 20


@dataclass(frozen=True)
class Choices:
    options: Sequence[Option]
    matches: Sequence[Option]  # Those of them that are there for another reason than being chosen.
    search: str
    total: int  # Of all that match.
    refused: Mapping[str, str] = field(default_factory=dict)  # Reasons, by value.

    @property
    def has_more(self) -> bool:
        return self.total > len(self.matches)


def search_key(field: Field) -> str:
    return f"_search.{field.name}"


def read(api: ApiClient, field: Field, entries: Entries) -> Choices:
    search = entries.get(search_key(field), [""])[-1].strip()
    most = _MOST_BOXES if field.control == "many" else _MOST_OPTIONS
    given = field.given(entries)
    if isinstance(field.options, Picker):
        matches, total = _picked(api, field.options, search, most)
        others = set(given) - {each.value for each in matches}
        found = (KINDS[field.options.slug].find(api, x) for x in given if x in others)
        chosen = [_option(field.options, each) for each in found if each]
    else:
        fitting = [each for each in field.options if search.casefold() in each.label.casefold()]
        matches, total = fitting[:most], len(fitting)
        chosen = [each for each in field.options if each.value in given and each not in matches]
    shown = [*chosen, *matches]
    # Without an option of its own, a browser would choose the first of the others.
    gone = [x for x in given if all(each.value != x for each in shown)]
    shown[:0] = (Option(each, "No longer there", each[:8]) for each in gone)
    return Choices(_told_apart(shown), matches, search, total)


def first(api: ApiClient, field: Field) -> Option | None:
    picker = field.options
    found = _picked(api, picker, "", 1)[0] if isinstance(picker, Picker) else picker
    return found[0] if found else None


def _picked(api: ApiClient, picker: Picker, search: str, most: int) -> tuple[list[Option], int]:
    kind, unread = KINDS[picker.slug], 0
    found: dict[str, Option] = {}
    for where in (picker.where or {}, *filter(None, [picker.also])):
        window = Window(most, search=search, sort_key=picker.sort_key or kind.sorts.get("Name"))
        items = tables.read(api, kind, window, where)
        found |= {item["id"]: _option(picker, item) for item in items}
        unread += (window.total or 0) - len(items)
    return list(found.values())[:most], len(found) + unread


def _option(picker: Picker, item: Item) -> Option:
    return Option(item["id"], KINDS[picker.slug].label(item), picker.note(item))


def _told_apart(options: Sequence[Option]) -> list[Option]:
    counts = Counter((each.label, each.note) for each in options)
    return [
        each._replace(note=", ".join(filter(None, [each.note, each.value[:8]])))
        if counts[each.label, each.note] > 1
        else each
        for each in options
    ]
