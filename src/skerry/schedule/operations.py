"""The operation of schedules, for the engine to register."""

from skerry.schedule.run import run_operation

__all__ = ["run_operation"]
