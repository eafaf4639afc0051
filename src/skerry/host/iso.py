"""Small ISO 9660 images."""

import io
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from skerry.core import files


def write(path: Path, label: str, contents: Mapping[str, bytes]) -> None:
    """Write files, given by absolute path, with the long names that Linux and Windows read."""
    from pycdlib.pycdlib import PyCdlib  # Slow to import.

    image = PyCdlib()
    image.new(interchange_level=4, joliet=3, rock_ridge="1.09", vol_ident=label)
    parents = {parent for name in contents for parent in PurePosixPath(name).parents if parent.name}
    for directory in sorted(parents):
        image.add_directory(str(directory), directory.name, str(directory))
    for name, data in contents.items():
        image.add_fp(io.BytesIO(data), len(data), name, PurePosixPath(name).name, name)
    with files.building(path) as partial:
        image.write(str(partial))
    image.close()
