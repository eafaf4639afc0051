"""An OpenStack-compatible cloud that starts with one command.

Outside code may import `skerry.testing`, `skerry.driver_api` and `skerry.scheduler_api`. Every
other module is private, and may change in any release.
"""

from skerry import compat

compat.install()
