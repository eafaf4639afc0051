"""The QEMU driver, which runs each guest as a QEMU process and controls it through QMP."""
