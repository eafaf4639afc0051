up
# The password is asked for on a terminal.
openstack() {
  if [[ $* != *--password-prompt ]]; then command openstack "$@"; return; fi
  (sleep 15; echo secret; sleep 1; echo secret; sleep 5) | script -qec "openstack $*" /dev/null
}
printed 'export OS_CLOUD'
printed 'openstack group create'
says ada@Default openstack role assignment list --effective --names
openstack role create developer
openstack implied role create developer --implied-role member
OS_CLOUD=skerry
openstack application credential create one --role reader --expiration 2099-01-01T00:00:00
openstack application credential create two \
  --access-rules '[{"service": "block-storage", "method": "GET", "path": "/v3/volumes/**"}]'
ada() { openstack --os-username ada --os-project-name research --os-password "$@"; }
ada secret user password set --original-password secret --password another
ada another token issue
finish
