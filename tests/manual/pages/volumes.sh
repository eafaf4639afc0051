up --profile lab
openstack image create debian --disk-format qcow2 --file debian.qcow2
printed 'openstack volume create --size 10 --image'
becomes available volume show trial
openstack volume message list

sign_in_cinder() {
  eval "$(python -c 'import sys, yaml
for key, value in yaml.safe_load(open(sys.argv[1]))["clouds"][sys.argv[2]]["auth"].items():
    print(f"export OS_{key.upper()}={value}")' $OS_CLIENT_CONFIG_FILE "$1")"
}
cinder() { (sign_in_cinder $OS_CLOUD; command cinder "$@" | tee cinder.out; exit "${PIPESTATUS[0]}"); }
detail() { awk -v key="$1" '$2 == key { print $4 }' cinder.out; }
AUTH_USERNAME() { detail auth_username; }
AUTH_PASSWORD() { detail auth_password; }
TARGET_PORTAL() { detail target_portal; }
TARGET_IQN() { detail target_iqn; }
ATTACHMENT_ID() { detail attachment_id; }
openstack volume create --size 1 --availability-zone az1 data
printed 'cinder attachment-create'
becomes in-use volume show data
attached=$(field id volume show data)
openstack volume create --size 1 --availability-zone az2 other
cinder attachment-create other --connect True --host workstation
qemu-io -f raw "$(detail uri)" -c 'read 0 512'

OS_CLOUD=skerry-admin
printed 'openstack volume type create'
becomes available volume show data
says pool1 cinder get-pools --detail
says image- openstack volume list --all-projects
openstack volume create --size 1 plain --hint "same_host=$attached"
openstack volume migrate --host skerry@beta#pool1 plain
await has os-vol-host-attr:host skerry@beta#pool1 volume show plain
cinder upload-to-image plain uploaded
becomes active image show uploaded
mkdir /var/lib/skerry/volumes/alpha/pools/pool1/unmanaged
truncate -s 1G /var/lib/skerry/volumes/alpha/pools/pool1/unmanaged/FILE
cinder manage skerry@alpha#pool1 FILE
becomes available volume show "$(detail id)"
says [Rr]eflink skerry doctor
finish
