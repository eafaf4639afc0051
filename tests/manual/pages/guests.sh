up
OS_CLOUD=skerry-admin
openstack image create debian --disk-format qcow2 --file debian.qcow2
printed 'openstack image set debian'
openstack flavor set m1.micro --property hw:tpm_version=2.0
openstack server create web --image debian --flavor m1.micro --network public --wait
becomes ACTIVE server show web
skerry server stop web --hard-shutdown
finish
