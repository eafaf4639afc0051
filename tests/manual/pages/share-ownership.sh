up
openstack share create CIFS 1 --name files --wait
id=$(field id share show files)
SHARE_ID() { echo "$id"; }
printed 'openstack share delete files --soft'
says files openstack share list

LOCK() { field ID share lock list; }
printed 'openstack share lock create'
RULE() { field ID share access list files; }
printed 'openstack share access create'
await has ID '' share access list files

# The key is printed once, and the second command is for the other project.
TRANSFER() { awk '$2 == "id" { print $4 }' transfer; }
AUTH_KEY() { awk '$2 == "auth_key" { print $4 }' transfer; }
openstack() {
  if [ "$3" = accept ]; then OS_CLOUD=skerry-admin command openstack "$@"; else command openstack "$@" >transfer; fi
}
printed 'openstack share transfer create'
unset -f openstack
OS_CLOUD=skerry-admin
becomes available share show "$id"
says files openstack share list
finish
