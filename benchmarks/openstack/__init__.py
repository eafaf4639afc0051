"""The control planes of OpenStack and of Skerry, in turn, under one client."""
