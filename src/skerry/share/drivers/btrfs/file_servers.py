"""Starting a share server's Ganesha and Samba."""

from skerry.share.drivers.btrfs.local_server import LocalServer
from skerry.share.drivers.btrfs.nfs.ganesha import Ganesha
from skerry.share.drivers.btrfs.security import lookup_daemons
from skerry.share.drivers.btrfs.smb.adopted import samba_for


def start_file_servers(local: LocalServer) -> None:
    """Start those that are needed and do not run, after the daemons that look their users up."""
    lookup_daemons.start(local)
    Ganesha(local).start()
    samba_for(local).start()
