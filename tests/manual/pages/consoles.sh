up
boot web
printed 'openstack console url show'
says noVNC curl -s "$(field url console url show web)"
says ws:// openstack console url show --serial web
cat >console.sh <<'END'
printed 'skerry server console'
END
(sleep 8; printf '\035') | script -qec 'sh console.sh' /dev/null
finish
