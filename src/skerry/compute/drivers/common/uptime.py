"""How long this machine has been up. Clients parse the line that uptime(1) prints."""

import time
from datetime import timedelta

import psutil


def uptime() -> str:
    up = timedelta(seconds=time.time() - psutil.boot_time())
    hours, minutes = divmod(up.seconds // 60, 60)
    load = ", ".join(f"{each:.2f}" for each in psutil.getloadavg())
    return (
        f" {time.strftime('%H:%M:%S')} up {up.days} days, {hours:2}:{minutes:02},"
        f"  {len(psutil.users())} users,  load average: {load}"
    )
