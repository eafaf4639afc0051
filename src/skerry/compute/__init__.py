"""The compute service (Nova).

Its resources, from lowest to highest: quotas; flavors, key pairs, server groups and migrations;
instance actions; servers; and then those that only build on servers, such as consoles, volume
attachments, services, hypervisors and usage.

Below `servers/` is what its verbs are built from: `hardware/` decides which devices and disks a
server has, `metadata/` what its guest is told, `scheduler/` which host it goes to, and `guests/`
runs its virtual machines through `drivers/`.
"""
