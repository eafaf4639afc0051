two_machines
up --database postgresql://skerry@db.example/skerry --node north --advertise 10.0.0.11 \
  --set compute.live_migration.bandwidth=2
OS_CLOUD=skerry-admin
boot web
openstack volume create --size 1 data
serve_south
# An evacuation needs the image on a node that is up.
openstack aggregate create south
openstack aggregate add host south south@host1
openstack aggregate cache image south debian
on() { await has OS-EXT-SRV-ATTR:host "$1@host1" server show web; becomes "${2-ACTIVE}" server show web; }
ID() { field Id server migration list --server web --status running; }
start_moving() { openstack server migrate --live-migration web; await has Status running server migration list --server web --status running; }
start_moving
openstack server migration show web "$(field UUID server migration list --server web --status running)"
openstack server migration abort web "$(ID)"
on north
start_moving
openstack server migration force complete web "$(ID)"
on south
printed 'openstack server migrate'
on north

says "'data' has moved" skerry node drain north
on south
skerry node undrain north
openstack server migrate --live-migration --wait web
on north
skerry down

export OS_CLIENT_CONFIG_FILE=$work/south/clouds.yaml
openstack() { south openstack "$@"; }
printed 'openstack compute service set'
on south SHUTOFF
openstack compute service set --up north@host1 nova-compute
south skerry down
