cat >skerry.toml <<'END'
printed '[image]'
END
up --config skerry.toml
printed 'openstack image create'
openstack image create imported --disk-format qcow2 --file debian.qcow2 --import
becomes active image show imported
id=$(field id image show debian)
openstack image add project debian "$(OS_CLOUD=skerry-admin field id project show admin)"
OS_CLOUD=skerry-admin
openstack image set --accept "$id"
says debian openstack image list
printed 'openstack limit create'
finish
