"""What the hypervisor drivers share. Both real drivers run QEMU, one of them through libvirt."""
