"""The hypervisor drivers. `protocol.py` says what each of them must do."""
