"""Share drivers. They are given plain values, and never see the database.

`protocol.py` says what every driver does, and `abilities.py` and `rebuild.py` what one may add. The
two built-in drivers, `btrfs` and `simulated`, both keep their records in a `ledger`.
"""
