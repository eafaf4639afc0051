up
cat >user-data <<'END'
exec >/dev/console 2>&1
ip route add 169.254.169.252/30 dev eth0  # This guest ignores the routes that DHCP gives.
curl() { wget -q -O - "$1"; echo; }
printed curl
END
openstack image create debian --disk-format qcow2 --file debian.qcow2
openstack server create web --image debian --flavor m1.micro --network public --user-data user-data --wait
await booted web
says '"name": ?"web"' openstack console log show web
says '^172\.24\.4\.' openstack console log show web
finish
