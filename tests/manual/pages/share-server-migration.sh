up --profile lab --node n2 --set share.backends.beta.storage_availability_zone=az1
OS_CLOUD=skerry-admin
own_network
openstack share network create --name office --neutron-net-id net --neutron-subnet-id sub
openstack share create NFS 1 --name files --share-type isolated --share-network office --wait \
  --scheduler-hint only_host=n2@beta#pool1
server=$(field ID share server list)
SERVER() { echo "$server"; }
printed options=
await has host n2@alpha share server show "$(field share_server_id share show files)"
becomes available share show files
finish
