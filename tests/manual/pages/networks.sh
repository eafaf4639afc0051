cat >dns.toml <<'END'
printed '[network] dns'
END
up --config dns.toml
PORT() { field id port show web 2>/dev/null || field id port create web --network office --fixed-ip subnet=office,ip-address=10.20.0.5; }
printed 'openstack network create'
printed 'openstack port set'
printed 'openstack subnet create office6'
project=$(OS_CLOUD=skerry-admin field id project show admin)
PROJECT() { echo "$project"; }
printed 'openstack network rbac create'
OS_CLOUD=skerry-admin says office openstack ip availability list

openstack port create client --network office
PORT_ID() { field id port show client; }
skerry net exec office --port "$(PORT)" -- timeout 60 python -m http.server 80 &
await skerry net exec office --port "$(PORT_ID)" -- curl http://10.20.0.5/
printed 'skerry net exec'
kill $!
wait $! || true
FLOATING_IP() { field floating_ip_address floating ip create public; }
openstack floating ip delete "$(field ID floating ip list)"
printed 'openstack floating ip port forwarding'

openstack share create NFS 1 --name files --wait
openstack share access create files ip 172.24.4.0/24 --wait
EXPORT_PATH() { field Path share export location list files; }
mount() { nfs-ls "nfs://${3/:/}?version=4"; }  # The kernel may have no NFS.
umount() { :; }
printed 'skerry net attach'
finish

mkdir lan
unset -f mount
mount --bind lan /var/lib/skerry
ip link add br0 type bridge
ip address add 192.168.1.10/24 dev br0
ip link set br0 up
cat >lan.toml <<'END'
printed '[network] public'
END
up --config lan.toml
OS_CLOUD=skerry-admin
printed 'openstack subnet set public'
openstack share create NFS 1 --name files --wait
openstack share access create files ip 192.168.1.10 --wait
path=$(EXPORT_PATH)
nfs-ls "nfs://${path/:/}?version=4"
finish
