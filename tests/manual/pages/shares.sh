up --profile lab
own_network
printed 'openstack share network create'
says 10.0.0. openstack share export location list files
openstack share message list
openstack share access list files
rule=$(field ID share access list files)
openstack share access set "$rule" --access-level ro
await has access_level ro share access show "$rule"
not_run 'sudo mkdir'  # tests/compute/test_cloud_image.py runs it in a guest.
says az2 openstack share availability zone list

openstack network create lab
openstack subnet create lab --network lab --subnet-range 10.1.0.0/24
printed 'openstack share network subnet create'
on_lab() { openstack share export location list files | grep -F 10.1.0.; }
await on_lab

OS_CLOUD=skerry-admin openstack share type create replicated False --snapshot-support True \
  --extra-specs replication_type=readable
REPLICA() { openstack share replica list -f value -c ID -c 'Availability Zone' | sed -n 's/ az2//p'; }
printed 'openstack share create NFS 10 --name mirrored'
await has availability_zone az2 share show mirrored

SHARE_ID() { field id share show mirrored; }
printed 'openstack share create NFS 10 --scheduler-hint'
says "different_host" openstack share show mirrored

openstack share create CIFS 1 --name smb --wait
openstack share access create smb user alice --wait
path=$(field Path share export location list smb)
key=$(field 'Access Key' share access list smb)
smb() { skerry net exec public -- smbclient "$path" -U "alice%$key" -c "$1"; }
smb 'put page.sh FILE'
openstack share snapshot create smb --wait
version=$(smb 'allinfo FILE' | grep -m1 @GMT)
smb "get $version/FILE FILE"
cmp FILE page.sh
finish
