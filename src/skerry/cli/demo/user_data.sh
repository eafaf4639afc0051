#!/bin/sh
# The tour's user data. It runs at every boot. The tour fills in the names in capitals.
exec >/dev/console 2>&1

[ -f /unsynced ] && echo "TOUR-KEPT $(cat /unsynced)"

mkdir -p /mnt/share
mount -t nfs4 -o vers=4.1,addr=SHARE_ADDRESS SHARE_PATH /mnt/share || exit
echo GREETING >/mnt/share/hello && echo TOUR-WROTE

# With write-back turned off, only a clean shutdown gets this file onto the volume.
echo 0 >/proc/sys/vm/dirty_writeback_centisecs
mount -o remount,commit=3600 /
echo GREETING >/unsynced

beat=0
while beat=$((beat + 1)); sleep 0.5; do
  echo $beat | dd of=/mnt/share/beat conv=fsync 2>/dev/null && echo "TOUR-BEAT $beat" || echo TOUR-ERROR
done &
