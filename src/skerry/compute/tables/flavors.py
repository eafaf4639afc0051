"""The rows of flavors."""

from skerry.compute.tables.servers import FlavorCopy
from skerry.core.table import Record, Table


class Flavor(Record, frozen=True, kw_only=True):
    name: str
    description: str | None = None
    ram: int  # MiB.
    vcpus: int
    disk: int  # GiB.
    ephemeral: int = 0  # GiB.
    swap: int = 0  # MiB.
    rxtx_factor: str = "1.0"
    is_public: bool = True
    project_ids: list[str] = []  # The projects that may use it, if it is private.
    extra_specs: dict[str, str] = {}

    def for_server(self) -> FlavorCopy:
        return FlavorCopy(self.name, self.disk, self.extra_specs)


FLAVORS = Table("flavors", Flavor, "flavor", unique=["name"])
