"""Volume drivers, and the iSCSI and NBD daemons that carry a disk to its consumer."""
