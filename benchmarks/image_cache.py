"""Time a volume from a cached image, beside `qemu-img convert` of that image.

usage: sudo .venv/bin/python benchmarks/image_cache.py [DIRECTORY]

It runs a cloud of its own on real drivers, in a temporary directory that needs about 6 GiB.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from skerry.cli.client import Client
from skerry.cli.demo.process import SkerryProcess
from skerry.host import programs
from skerry.node.credentials import MEMBER_CLOUD

ROUNDS = 9
IMAGES, VOLUMES = "/image/v2/images", "/volume/v3/volumes"


def make_image(directory: Path) -> Path:
    """Return a qcow2 file that holds 1 GiB of random bytes."""
    raw, image = directory / "random.raw", directory / "image.qcow2"
    with raw.open("wb") as file:
        for _ in range(1024):
            file.write(os.urandom(2**20))
    programs.run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", raw, image, timeout=600)
    raw.unlink()
    return image


def upload(api: Client, image: Path) -> str:
    image_id = api.post(IMAGES, disk_format="qcow2", container_format="bare")["id"]
    with image.open("rb") as file:
        headers = {"Content-Type": "application/octet-stream"}
        api.request("PUT", f"{IMAGES}/{image_id}/file", content=file, headers=headers)
    return str(image_id)


def create_volume(api: Client, image_id: str, route: str) -> float:
    """Return the seconds from the request to the reply that shows it available."""
    began = time.perf_counter()
    volume_id = api.post(VOLUMES, volume={"size": 2, "imageRef": image_id})["id"]
    api.wait(f"{VOLUMES}/{volume_id}", "available")
    took = time.perf_counter() - began
    if (taken := api.get(f"/skerry/v1/volumes/{volume_id}")["image_route"]) != route:
        sys.exit(f"The volume took the route '{taken}', and not '{route}'.")
    return took


def convert(image: Path) -> float:
    """The source is in the page cache and the copy is not synced, which favours qemu-img."""
    copy, began = image.with_name("copy.raw"), time.perf_counter()
    programs.run("qemu-img", "convert", "-f", "qcow2", "-O", "raw", image, copy, timeout=600)
    took = time.perf_counter() - began
    copy.unlink()
    return took


def measure(api: Client, image: Path) -> None:
    image_id = upload(api, image)
    print(
        f"first volume, which fills the cache: {create_volume(api, image_id, 'conversion'):.3f} s"
    )
    ways: dict[str, Callable[[], float]] = {
        "volume from the cache": lambda: create_volume(api, image_id, "cache"),
        "qemu-img convert": lambda: convert(image),
    }
    rounds = [[way() for way in ways.values()] for _ in range(ROUNDS)]
    medians = []
    for name, times in zip(ways, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(times))
        print(f"{name}: median {medians[-1]:.3f} s, from {min(times):.3f} to {max(times):.3f}")
    print(f"the volume is ready {medians[1] / medians[0]:.1f} times sooner")


def main() -> None:
    with tempfile.TemporaryDirectory(dir=next(iter(sys.argv[1:]), None)) as directory:
        skerry = SkerryProcess(Path(directory, "state"))
        try:
            skerry.start()
            measure(skerry.client(MEMBER_CLOUD), make_image(Path(directory)))
        finally:
            skerry.down()


if __name__ == "__main__":
    main()
