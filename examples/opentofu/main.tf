# A server with a port, a floating IP and a volume; a share for it; and a user who may look at them.
#
#   tofu init && tofu apply -var image_file=debian.qcow2

terraform {
  required_providers {
    openstack = {
      source  = "terraform-provider-openstack/openstack"
      version = ">= 1.31"
    }
  }
}

variable "image_file" {
  description = "A qcow2 image to boot from."
  type        = string
}

variable "size" {
  description = "GiB of the volume, and of the share."
  type        = number
  default     = 1
}

variable "tags" {
  type    = list(string)
  default = ["example"]
}

provider "openstack" {
  cloud = "skerry"
}

provider "openstack" {
  alias = "admin"
  cloud = "skerry-admin"
}

data "openstack_networking_network_v2" "public" {
  external = true
}

resource "openstack_networking_network_v2" "office" {
  name = "office"
  tags = var.tags
}

resource "openstack_networking_subnet_v2" "office" {
  network_id = openstack_networking_network_v2.office.id
  cidr       = "192.168.10.0/24"
}

resource "openstack_networking_router_v2" "office" {
  name                = "office"
  external_network_id = data.openstack_networking_network_v2.public.id
}

resource "openstack_networking_router_interface_v2" "office" {
  router_id = openstack_networking_router_v2.office.id
  subnet_id = openstack_networking_subnet_v2.office.id
}

resource "openstack_networking_port_v2" "desk" {
  name       = "desk"
  network_id = openstack_networking_network_v2.office.id
  tags       = var.tags

  fixed_ip {
    subnet_id = openstack_networking_subnet_v2.office.id
  }
}

resource "openstack_networking_floatingip_v2" "desk" {
  pool       = data.openstack_networking_network_v2.public.name
  port_id    = openstack_networking_port_v2.desk.id
  depends_on = [openstack_networking_router_interface_v2.office]
}

resource "openstack_images_image_v2" "desk" {
  name             = "desk"
  local_file_path  = var.image_file
  disk_format      = "qcow2"
  container_format = "bare"
}

resource "openstack_compute_instance_v2" "desk" {
  name        = "desk"
  image_id    = openstack_images_image_v2.desk.id
  flavor_name = "m1.tiny"
  tags        = var.tags

  network {
    port = openstack_networking_port_v2.desk.id
  }
}

resource "openstack_blockstorage_volume_v3" "data" {
  name                 = "data"
  size                 = var.size
  enable_online_resize = true
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = openstack_compute_instance_v2.desk.id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}

resource "openstack_sharedfilesystem_sharenetwork_v2" "office" {
  name              = "office"
  neutron_net_id    = openstack_networking_network_v2.office.id
  neutron_subnet_id = openstack_networking_subnet_v2.office.id
}

resource "openstack_sharedfilesystem_share_v2" "team" {
  name             = "team"
  share_proto      = "NFS"
  share_type       = "isolated"
  size             = var.size
  share_network_id = openstack_sharedfilesystem_sharenetwork_v2.office.id
}

resource "openstack_sharedfilesystem_share_access_v2" "desk" {
  share_id     = openstack_sharedfilesystem_share_v2.team.id
  access_type  = "ip"
  access_to    = openstack_networking_port_v2.desk.all_fixed_ips[0]
  access_level = "rw"
}

resource "openstack_identity_user_v3" "auditor" {
  provider = openstack.admin
  name     = "auditor"
}

data "openstack_identity_role_v3" "reader" {
  provider = openstack.admin
  name     = "reader"
}

resource "openstack_identity_role_assignment_v3" "auditor" {
  provider   = openstack.admin
  user_id    = openstack_identity_user_v3.auditor.id
  project_id = openstack_networking_network_v2.office.tenant_id
  role_id    = data.openstack_identity_role_v3.reader.id
}

output "address" {
  value = openstack_networking_floatingip_v2.desk.address
}

output "export" {
  value = openstack_sharedfilesystem_share_v2.team.export_locations[0].path
}
