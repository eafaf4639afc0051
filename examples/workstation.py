"""Build a server with a volume, a floating IP and a share through openstacksdk, then remove it all.

usage: OS_CLOUD=skerry python workstation.py IMAGE.qcow2
"""

import sys
from contextlib import ExitStack

import openstack

CIDR = "10.20.0.0/24"
PATIENCE = {"interval": 1, "wait": 300}


def build_network(cloud, undo):
    neutron = cloud.network
    network = neutron.create_network(name="office")
    undo.callback(neutron.delete_network, network)
    subnet = neutron.create_subnet(network_id=network.id, cidr=CIDR, ip_version=4)
    public = neutron.find_network("public", ignore_missing=False)
    router = neutron.create_router(name="office", external_gateway_info={"network_id": public.id})
    undo.callback(neutron.delete_router, router)
    neutron.add_interface_to_router(router, subnet.id)
    undo.callback(neutron.remove_interface_from_router, router, subnet.id)

    group = neutron.create_security_group(name="ssh")
    undo.callback(neutron.delete_security_group, group)
    neutron.create_security_group_rule(
        security_group_id=group.id,
        direction="ingress",
        protocol="tcp",
        port_range_min=22,
        port_range_max=22,
    )
    port = neutron.create_port(network_id=network.id, security_group_ids=[group.id])
    undo.callback(neutron.delete_port, port)
    floating = neutron.create_ip(floating_network_id=public.id, port_id=port.id)
    undo.callback(neutron.delete_ip, floating)
    return port, floating


def build_server(cloud, undo, image_file, port):
    image = cloud.image.create_image(
        "workstation", filename=image_file, disk_format="qcow2", container_format="bare"
    )
    undo.callback(cloud.image.delete_image, image)
    volume = cloud.block_storage.create_volume(name="workstation", size=1, image_id=image.id)
    undo.callback(remove, cloud.block_storage, cloud.block_storage.delete_volume, volume)
    cloud.block_storage.wait_for_status(volume, "available", **PATIENCE)
    root = {"boot_index": 0, "source_type": "volume", "destination_type": "volume"}
    server = cloud.compute.create_server(
        name="workstation",
        flavor_id=min(cloud.compute.flavors(), key=lambda flavor: flavor.ram).id,
        networks=[{"port": port.id}],
        block_device_mapping=[root | {"uuid": volume.id}],
    )
    undo.callback(remove, cloud.compute, cloud.compute.delete_server, server)
    return cloud.compute.wait_for_server(server, **PATIENCE)


def build_share(cloud, undo, client_address):
    manila = cloud.shared_file_system
    share = manila.create_share(name="documents", share_protocol="NFS", size=1)
    undo.callback(remove, manila, manila.delete_share, share)
    manila.wait_for_status(share, "available", failures=["error"], **PATIENCE)
    manila.create_access_rule(
        share.id, access_type="ip", access_to=client_address, access_level="rw"
    )
    return next(manila.export_locations(share.id)).path


def remove(service, delete, resource):
    delete(resource)
    service.wait_for_delete(resource, **PATIENCE)


def main(image_file):
    with openstack.connect() as cloud, ExitStack() as undo:
        port, floating = build_network(cloud, undo)
        server = build_server(cloud, undo, image_file, port)
        print(f"{server.name} is {server.status} at {floating.floating_ip_address}")
        # The share is on `public`, where the server appears under its floating address.
        print(f"It may mount {build_share(cloud, undo, floating.floating_ip_address)}")
    print("Everything is removed")


if __name__ == "__main__":
    main(*sys.argv[1:])
