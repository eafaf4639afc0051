mkdir -p /etc/skerry /mnt/nas
echo secret >/etc/skerry/backup.password
# A directory stands in for the bucket.
sed 's,s3:https://s3.example,/mnt/nas,' >backup.toml <<'END'
printed '[backup]'
END
up --config backup.toml
openstack share create NFS 1 --name team --wait
printed 'openstack share backup create'
becomes available share show team
openstack volume create --size 1 data
openstack volume create --size 1 database
printed 'openstack volume backup create'
becomes available volume show copy
becomes available volume backup show monday
openstack volume backup restore monday data --force
becomes available volume show data
printed 'skerry schedule create'
openstack image create debian --disk-format qcow2 --file debian.qcow2
skerry backup --to-repository
skerry check --backups
restic --repo /mnt/nas/skerry --password-file /etc/skerry/backup.password snapshots
finish

mkdir new-machine
mount --bind new-machine /var/lib/skerry
skerry() { if [ "$1" = up ]; then serve command skerry "$@"; else command skerry "$@"; fi; }
printed 'skerry recover'
becomes available share show team
becomes available volume show data
becomes active image show debian
finish
