"""Inspecting and converting disk images.

`qemu-img` copies in any file of this machine that an image names. So it is only ever given an
image that has passed `inspect`, and is always told the format.
"""

import json
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from skerry.core import files
from skerry.core.errors import DriverError, UnsupportedMedia
from skerry.core.fields import GIB
from skerry.host import luks, programs, reflinks

# Glance's name for each format, and QEMU's.
FORMATS = {
    "raw": "raw",
    "iso": "raw",
    "qcow2": "qcow2",
    "vdi": "vdi",
    "vhd": "vpc",
    "vhdx": "vhdx",
    "vmdk": "vmdk",
}

_PLAIN_CONTENT = {"raw", "gpt", "iso"}  # The inspector calls any partitioned disk "gpt".
_VHD_FOOTER, _FIXED_VHD = struct.Struct(">8s40xQ4xI448x"), 2  # Cookie, size and disk type.
_VHD_COOKIE = b"conectix"
_CONVERSION_SECONDS = 6 * 3600
_conversions = threading.Semaphore(4)  # More at once only make the disk seek.


class DiskImage(NamedTuple):
    """An image file that has passed `inspect`."""

    path: Path
    format: str


def inspect(path: Path, declared: str) -> int:
    """Return the size of the disk in an image, unless it is empty, mislabelled or unsafe."""
    if not (size := path.stat().st_size and _virtual_size(path, declared)):
        raise UnsupportedMedia("The image is empty: it holds a disk of no bytes.")
    return size


def format_of(path: Path) -> str:
    """Return "raw", or the format in which a file packs its disk. LUKS is a disk's own content."""
    if packed := _matches(path).keys() - _PLAIN_CONTENT - {"luks"}:
        return " and ".join(sorted(packed))
    return "vhd" if files.tail(path, _VHD_FOOTER.size).startswith(_VHD_COOKIE) else "raw"


def _matches(path: Path) -> dict[str, Any]:
    """Return an inspector for each format that a file's start fits."""
    from oslo_utils.imageutils import format_inspector  # Slow to import.

    with path.open("rb") as file:
        reader = format_inspector.InspectWrapper(file)
        while reader.formats is None and reader.read(1 << 16):
            pass
        reader.close()
    return {str(inspector): inspector for inspector in reader.formats or ()}


def _virtual_size(path: Path, declared: str) -> int:
    from oslo_utils.imageutils import format_inspector

    matches = _matches(path)
    if declared == "vhd" and matches.keys() <= _PLAIN_CONTENT and (size := _fixed_vhd_size(path)):
        return size
    is_plain = FORMATS[declared] == "raw"
    if not matches.keys() <= (_PLAIN_CONTENT if is_plain else {declared}):
        found = " and ".join(sorted({"raw" if name == "gpt" else name for name in matches}))
        raise UnsupportedMedia(f"The image's disk_format is {declared}, but its data is {found}.")
    if is_plain:
        return path.stat().st_size
    try:
        matches[declared].safety_check()
    except format_inspector.SafetyCheckFailed as error:
        reasons = "; ".join(str(failure) for failure in error.failures.values())
        raise UnsupportedMedia(f"The image is not safe to use: {reasons}.") from None
    except format_inspector.ImageFormatError:
        raise UnsupportedMedia(f"The image's {declared} header is incomplete.") from None
    return int(matches[declared].virtual_size)


def _fixed_vhd_size(path: Path) -> int | None:
    """A fixed-size VHD is raw data and a footer, and the inspector reads only a file's start."""
    footer = files.tail(path, _VHD_FOOTER.size).rjust(_VHD_FOOTER.size, b"\0")
    cookie, size, disk_type = _VHD_FOOTER.unpack(footer)
    if (cookie, disk_type) != (_VHD_COOKIE, _FIXED_VHD):
        return None
    if size > (present := path.stat().st_size - _VHD_FOOTER.size):
        raise UnsupportedMedia(f"The image is truncated: it has {present} bytes of {size}.")
    return int(size)


def make_raw(path: Path, size_gib: int, image: DiskImage | None) -> None:
    """Make a sparse raw disk, blank or starting with an image. Size 0 keeps the image's size."""
    with files.building(path) as partial:
        if image is not None:
            data_size(image)
            _qemu_convert("-O", "raw", *_source(image), partial)
        if size_gib:
            if partial.stat().st_size > size_gib * GIB:
                raise DriverError(f"The image holds a disk larger than {size_gib} GiB.")
            os.truncate(partial, size_gib * GIB)


def write_into(blank: Path, image: DiskImage, key: luks.Key | None = None) -> None:
    """Convert an image into a new disk, which keeps its size."""
    data_size(image)
    with _as_target(blank, key) as target:
        _qemu_convert(*_source(image), *target)
    files.sync(blank)


def change_encryption(source: Path, old: luks.Key | None, path: Path, new: luks.Key | None) -> None:
    """Copy a disk into an empty file, decrypting it with one key and encrypting it with another."""
    size = luks.disk_size(source, old)
    if new:
        luks.create(path, size, new)
    else:
        os.truncate(path, size)
    with _as_target(path, new) as target:
        if old is None:
            _qemu_convert("-f", "raw", source, *target)
            return
        with luks.secret("old", old) as secret:
            opened = ("--object", secret, "--image-opts", luks.image_options(source, "old"))
            _qemu_convert(*opened, *target)


@contextmanager
def _as_target(blank: Path, key: luks.Key | None) -> Iterator[tuple[str | Path, ...]]:
    """Yield the last arguments of a conversion. Into an encrypted disk, zeros are written too."""
    if key is None:
        yield "-n", "--target-is-zero", "-O", "raw", blank
        return
    with luks.secret("new", key) as secret:
        yield "-n", "--object", secret, "--target-image-opts", luks.image_options(blank, "new")


def save_as(raw: Path, image: DiskImage) -> None:
    exact = ("-o", "force_size=on") if image.format == "vhd" else ()  # Or it is rounded up.
    _qemu_convert("-f", "raw", "-O", FORMATS[image.format], *exact, raw, image.path)


def data_size(image: DiskImage) -> int:
    """Return the most bytes that converting an image writes, unless a part of it is missing.

    `convert` would silently read the missing part of a truncated image as zeros.
    """
    if FORMATS[image.format] == "raw":
        return reflinks.allocated(image.path)
    status = image.path.stat()
    return _packed_data_size(image, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=256)
def _packed_data_size(image: DiskImage, _version: object) -> int:
    """An image is checked once for each version of its file."""
    try:
        if (
            kind := FORMATS[image.format]
        ) == "qcow2":  # Status 3 means leaked clusters, which do no harm.
            programs.run("qemu-img", "check", "-f", kind, image.path, timeout=600, accept=(0, 3))
        found = programs.run("qemu-img", "map", "--output=json", *_source(image), timeout=600)
    except DriverError as error:
        complaint = str(error).replace(str(image.path), "the image")
        raise UnsupportedMedia(f"The image is truncated or damaged. {complaint}") from None
    extents = [extent for extent in json.loads(found) if "offset" in extent or extent["data"]]
    end = max((each["offset"] + each["length"] for each in extents if "offset" in each), default=0)
    if end > (size := image.path.stat().st_size):
        raise UnsupportedMedia(f"The image is truncated: it has {size} bytes of at least {end}.")
    return sum(extent["length"] for extent in extents if extent["data"])


def _source(image: DiskImage) -> tuple[str, ...]:
    """By default QEMU sizes some tools' VHDs by their geometry, which drops the last sectors."""
    if image.format != "vhd":
        return "-f", FORMATS[image.format], str(image.path)
    filename = str(image.path).replace(",", ",,")
    return "--image-opts", f"driver=vpc,force_size_calc=current_size,file.filename={filename}"


def _qemu_convert(*arguments: str | Path) -> None:
    with _conversions:
        programs.run("qemu-img", "convert", *arguments, timeout=_CONVERSION_SECONDS)
