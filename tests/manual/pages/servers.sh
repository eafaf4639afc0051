up --profile lab --set compute.shutdown_timeout=120
printed 'openstack image create'
says 'shut down cleanly' openstack server event list --long web
openstack image create windows --disk-format qcow2 --file debian.qcow2
printed 'openstack image set windows'

openstack share create NFS 1 --name projects --wait
openstack server start web
await booted web
mount() { :; }  # The last line is for the guest. tests/compute/shares has one that mounts.
printed 'skerry server stop web'
unset -f mount
becomes ACTIVE server show web
await booted web
skerry server stop web
openstack server remove share web projects
openstack server start web
await booted web

own_network
openstack server add network web net
openstack port create card --network net
openstack server add port web card
openstack server remove port web card
openstack server remove network web net
skerry server reboot web
skerry server reboot web --hard
skerry server rescue web --image windows --hard-shutdown
openstack server unrescue web
becomes ACTIVE server show web
skerry server resize web m1.medium --hard-shutdown
openstack server resize revert web
becomes ACTIVE server show web

id=$(field id server show web)
OS_CLOUD=skerry-admin
skerry server migrate "$id" --hard-shutdown
openstack server migration confirm "$id"
becomes ACTIVE server show "$id"
says uptime openstack server show --diagnostics "$id"
says demo openstack usage list
skerry server shelve "$id" --hard-shutdown
printed 'openstack compute service set'
openstack image set --public "$(OS_CLOUD=skerry field id image show debian)"
printed 'openstack aggregate create'
finish
