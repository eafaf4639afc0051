"""The name and the description in request bodies."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core.fields import Text, given


class Described(Struct, kw_only=True):
    """A new resource's name and description. Cinder and Manila take each under two keys."""

    name: Text | None = None
    display_name: Text | None = None
    description: Text | None = None
    display_description: Text | None = None

    @property
    def name_and_description(self) -> tuple[str | None, str | None]:
        return self.name or self.display_name, self.description or self.display_description


class NameChanges(Struct, kw_only=True):
    name: Text | UnsetType | None = UNSET
    display_name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    display_description: Text | UnsetType | None = UNSET

    @property
    def changes(self) -> dict[str, object]:
        return {name.removeprefix("display_"): value for name, value in given(self).items()}
