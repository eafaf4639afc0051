"""The network drivers, which never see the database."""
