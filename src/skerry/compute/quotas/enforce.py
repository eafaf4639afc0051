"""Nova's quotas: their names, and the check for those that do not limit a project's total."""

from msgspec import structs

from skerry.compute.settings import ComputeQuota
from skerry.core.database import Transaction
from skerry.core.errors import OverQuota
from skerry.core.fields import Limit
from skerry.core.quota import UNLIMITED, Quota, scope_of


class _NovaQuota(ComputeQuota, frozen=True):
    """Adds the quotas that Nova still stores and shows, but no longer enforces."""

    fixed_ips: Limit = UNLIMITED
    floating_ips: Limit = UNLIMITED
    security_groups: Limit = UNLIMITED
    security_group_rules: Limit = UNLIMITED
    injected_files: Limit = 0
    injected_file_content_bytes: Limit = 0
    injected_file_path_bytes: Limit = 0


class ComputeQuotas(Quota):
    def __init__(self, defaults: ComputeQuota) -> None:
        super().__init__("compute", _NovaQuota(**structs.asdict(defaults)))

    def admit_count(self, tx: Transaction, project_id: str, user_id: str, **count: int) -> None:
        """Refuse a count above its limit, such as that of a server's metadata items."""
        limits = self.limits(tx, scope_of(project_id, user=user_id))
        for name, wanted in count.items():
            if UNLIMITED != limits[name] < wanted:
                raise OverQuota(
                    f"Quota exceeded for {name}: this makes {wanted}, "
                    f"and the limit is {limits[name]}."
                )
