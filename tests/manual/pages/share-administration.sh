up --profile lab
OS_CLOUD=skerry-admin
printed 'openstack share service set'
says alpha openstack share service list

# A file server of the reader's own.
truncate -s 4G disk.img
mkfs.btrfs -q disk.img
mkdir -p /mnt/disk /srv/projects /etc/ganesha /run/samba /var/log/samba /var/cache/samba /run/ganesha
mount -o loop disk.img /mnt/disk
btrfs subvolume create /mnt/disk/projects
btrfs subvolume snapshot -r /mnt/disk/projects /mnt/disk/monday
mkdir /mnt/disk/scans
cat >/etc/ganesha/filer.conf <<END
NFS_CORE_PARAM { Protocols = 4; Enable_NLM = false; Enable_RQUOTA = false; Allow_Set_Io_Flusher_Fail = true; }
EXPORT {
  Export_Id = 1; Path = /srv/projects; Pseudo = /projects;
  FSAL { Name = VFS; }
  CLIENT { Clients = 10.0.0.0/24; Access_Type = RW; }
}
END
printf '[global]\nload printers = no\n[scans]\npath = /mnt/disk/scans\nguest ok = yes\n' >/etc/samba/smb.conf
own_network
printed 'ip netns add'
openstack share network create --name office --neutron-net-id net --neutron-subnet-id sub
await skerry net exec net -- nfs-ls 'nfs://10.0.0.200/projects?version=4'
printed 'skerry adopt'
says scans openstack share list

SERVER() { field ID share server list; }
release() {
  for each in $(field ID share snapshot list); do openstack share snapshot abandon "$each" --wait; done
  for each in $(field ID share list); do openstack share abandon "$each" --wait; done
  openstack share server abandon "$(SERVER)" --wait
}
release
openstack port delete "$(field ID port list --device-owner manila:share)"
SHARE_NETWORK() { echo office; }
SHARE() { openstack share list -f value -c ID -c 'Share Proto' | sed -n 's/ NFS//p'; }
printed 'openstack port create'
becomes available share snapshot show "$(field ID share snapshot list)"
await has Status $'available\navailable' share list
release
skerry net exec net -- nfs-ls 'nfs://10.0.0.200/projects?version=4'

printed 'openstack share type create replicated'
openstack share type set replicated --extra-specs availability_zones=az1,az2
openstack share create NFS 1 --name mirrored --share-type replicated --availability-zone az1 --wait
replica=$(field id share replica create mirrored --availability-zone az2 --wait)
openstack share replica resync "$replica"
openstack share replica delete --force "$replica" --wait
openstack share delete mirrored --wait

openstack share create NFS 1 --share-type isolated --share-network office --wait \
  --scheduler-hint only_host=skerry@alpha#pool1
printed 'openstack share migration start'
await has task_state migration_driver_phase1_done share show "$(SHARE)"
openstack share migration complete "$(SHARE)"
await has host skerry@beta#pool1 share show "$(SHARE)"
printed 'openstack share service ensure'
has ID '' share message list
finish
