"""What is offered, and why something is not. The dashboard has no copy of the API's rules.

It makes a dry run of the request that a button or an option would lead to, with a sample in each
required field that is still empty, and shows the refusal.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skerry.core.errors import NoValidHost, OverQuota, SkerryError
from skerry.dashboard import choices, forms, refusals
from skerry.dashboard.actions import Action
from skerry.dashboard.api_client import Item
from skerry.dashboard.choices import Choices
from skerry.dashboard.forms import Entries, Field

_FEWEST_BUTTONS = 3


class Offers(NamedTuple):
    buttons: list[Action]
    menu: list[Action]
    withheld: dict[str, list[Action]]  # By the reason.


class Refusal(NamedTuple):
    error: SkerryError
    culprit: Field | None


def of_actions(item: Item, actions: Sequence[Action]) -> Offers:
    """Sort the actions that the user's roles allow. An empty `item` is one still to be made."""
    granted: list[Action] = []
    withheld: dict[str, list[Action]] = {}
    for action in (each for each in actions if each.is_open_to(item.api) and each.when(item)):
        reason = Form(item, action).obstacle() if item else None
        (withheld.setdefault(reason, []) if reason else granted).append(action)
    spare = max(0, _FEWEST_BUTTONS - sum(not each.is_minor for each in granted))
    menu = [each for each in granted if each.is_minor][spare:]
    menu = menu if len(menu) > 1 else []
    return Offers([each for each in granted if each not in menu], menu, withheld)


class Form:
    """An action's fields, as far as they are filled in."""

    def __init__(self, item: Item, action: Action) -> None:
        self.item, self.action = item, action
        self.fields = action.fields(item) if action.fields else ()
        self.defaults: Entries = {each.name: [each.default] for each in self.fields}
        self._samples: dict[str, str | None] = {}

    def obstacle(self) -> str | None:
        """Return why the action would be refused, whatever were filled in."""
        radios = [
            {each.name: [option.value]}
            for each in self.fields
            if each.control == "radio"
            for option in each.listed
            if option.value != each.default
        ]
        reasons = []
        for entries in ({**self.defaults, **each} for each in ({}, *radios)):
            if lacking := self._lacking(entries):
                reasons.append(f"There is no {lacking.label.lower()} to choose.")
                continue
            refusal = self.refusal(entries)
            if refusal is None or self._depends_on_entries(refusal):
                return None
            reasons.append(refusals.sentence(self.fields, str(refusal.error)))
        return reasons[0]

    def refusal(self, entries: Entries) -> Refusal | None:
        if not (self.action.request and self.action.has_dry_run) or self._lacking(entries):
            return None
        asked = forms.applicable(self.fields, entries)
        empty = (each for each in asked if each.required and not each.given(entries))
        entries = {**entries, **{each.name: [self._sample(each) or ""] for each in empty}}
        error = self.action.dry_run(self.item, forms.values(asked, entries))
        return Refusal(error, refusals.culprit(asked, entries, str(error))) if error else None

    def choose(self, entries: Entries, searched: str | None) -> tuple[Entries, dict[str, Choices]]:
        """Return each field's choices, and the entries with those made that the user has left."""
        found: dict[str, Choices] = {}
        for field in (each for each in self.fields if each.is_choice):
            offered = choices.read(self.item.api, field, entries)
            if field.is_checked and field in forms.applicable(self.fields, entries):
                offered = replace(offered, refused=self._refused(field, offered, entries))
            if _is_left_to_us(field, entries, offered, is_searched=field.name == searched):
                best = sorted(offered.matches, key=lambda each: each.value in offered.refused)
                entries = {**entries, field.name: [best[0].value]} if best else entries
            found[field.name] = offered
        return entries, found

    def _refused(self, field: Field, offered: Choices, entries: Entries) -> dict[str, str]:
        tried = {x.value: self.refusal({**entries, field.name: [x.value]}) for x in offered.options}
        refused = {
            value: refusal
            for value, refusal in tried.items()
            if refusal and not self._is_open(refusal.culprit, field, entries)
        }
        if len(refused) == len(tried):  # Then the cause is most likely somewhere else.
            refused = {value: each for value, each in refused.items() if each.culprit is field}
        return {value: refusals.sentence(self.fields, str(x.error)) for value, x in refused.items()}

    def _is_open(self, culprit: Field | None, tried: Field, entries: Entries) -> bool:
        """Whether a refusal is about another field, which the user has yet to come to."""
        if culprit is None or culprit is tried:
            return False
        is_later = self.fields.index(culprit) > self.fields.index(tried)
        return not culprit.given(entries) or (is_later and culprit.required)

    def _depends_on_entries(self, refusal: Refusal) -> bool:
        is_of_room = isinstance(refusal.error, NoValidHost | OverQuota)
        is_free = refusal.culprit is not None and refusal.culprit.control != "radio"
        return is_free or (is_of_room and bool(self.fields))

    def _lacking(self, entries: Entries) -> Field | None:
        """Return a required field for which there is nothing to choose."""
        asked = forms.applicable(self.fields, entries)
        empty = (each for each in asked if each.required and not each.given(entries))
        return next((each for each in empty if self._sample(each) is None), None)

    def _sample(self, field: Field) -> str | None:
        if field.is_choice and field.name not in self._samples:
            option = choices.first(self.item.api, field)
            self._samples[field.name] = option.value if option else None
        return self._samples.get(field.name, field.sample)


def _is_left_to_us(field: Field, entries: Entries, offered: Choices, *, is_searched: bool) -> bool:
    """Whether a field takes the first option that would be admitted."""
    given = field.given(entries)
    if field.control == "many":
        return given == [field.default] and field.default in offered.refused
    must_choose = field.required and not given
    is_sought = is_searched and bool(offered.search)
    return field.control == "select" and not field.blank and (must_choose or is_sought)
