"""The settings that differ between versions of Ganesha."""

from functools import cache
from pathlib import Path

# Where root lacks CAP_SYS_RESOURCE, as in most containers, Ganesha 6 does not start without this.
# It only lets Ganesha go on when the kernel refuses to mark it as an I/O flusher.
_WANTED = {"Allow_Set_Io_Flusher_Fail": "true"}
_LIBRARIES = ("lib*/libganesha_nfsd.so.[0-9]*", "lib*/*/libganesha_nfsd.so.[0-9]*")  # In /usr.


def core_parameters() -> dict[str, str]:
    """Return the optional parameters of NFS_CORE_PARAM that the installed Ganesha knows.

    Ganesha rejects a parameter that it does not know, and has no command that lists them all.
    Its library holds the name of each.
    """
    return {name: _WANTED[name] for library in _libraries() for name in _known_to(library)}


def cache_parameters() -> dict[str, str]:
    """Return the parameters of MDCACHE under which clients see the new files of a replica.

    A replica's export caches no attributes. From version 6 on, Ganesha then never notices that a
    directory has changed, so it must not cache listings. That cannot be set for one export.
    """
    versions = (int(library.name.split(".")[2]) for library in _libraries())
    return {"Dir_Chunk": "0"} if any(version >= 6 for version in versions) else {}


def _libraries() -> list[Path]:
    return [path for pattern in _LIBRARIES for path in Path("/usr").glob(pattern)]


@cache  # The file's name has its version, so an upgrade is noticed.
def _known_to(library: Path) -> list[str]:
    code = library.read_bytes().lower()
    return [name for name in _WANTED if name.lower().encode() in code]
