"""Refusing a flavor that is too small for an image."""

from skerry.core.errors import Invalid


def require_min_ram(ram: int, image_properties: dict[str, str]) -> None:
    needed = image_properties.get("min_ram", "")
    if needed.isdecimal() and ram < int(needed):
        raise Invalid(f"The image needs {needed} MiB of RAM, and the flavor has {ram}.")
