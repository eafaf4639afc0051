from skerry.image.operations.delete import delete

__all__ = ["delete"]
