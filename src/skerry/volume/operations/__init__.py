from skerry.volume.operations.create import create
from skerry.volume.operations.delete import delete

__all__ = ["create", "delete"]
