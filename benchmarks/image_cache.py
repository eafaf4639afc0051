"""A volume from a cached image, beside `qemu-img convert` of that image."""

import os
import statistics
import time
from pathlib import Path

from benchmarks import clouds, printing
from benchmarks.client import Failed
from benchmarks.printing import duration
from skerry.cli.client import Client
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
        raise Failed(f"The volume took the route '{taken}', and not '{route}'.")
    return took


def convert(image: Path) -> float:
    """The source is in the page cache and the copy is not synced, which favours qemu-img."""
    copy, began = image.with_name("copy.raw"), time.perf_counter()
    programs.run("qemu-img", "convert", "-f", "qcow2", "-O", "raw", image, copy, timeout=600)
    took = time.perf_counter() - began
    copy.unlink()
    return took


def run() -> None:
    """Time a volume from a cached image, beside qemu-img. It needs about 6 GiB in TMPDIR."""
    with clouds.real() as skerry:
        api, image = skerry.client(MEMBER_CLOUD), make_image(skerry.state.path.parent)
        image_id = upload(api, image)
        first = create_volume(api, image_id, "conversion")
        rounds = [(create_volume(api, image_id, "cache"), convert(image)) for _ in range(ROUNDS)]
    cached, converted = zip(*rounds, strict=True)
    ways = {
        "From the request until a volume from the cache shows `available`": cached,
        "`qemu-img convert` to raw, with no sync": converted,
    }
    rows = [
        (way, duration(statistics.median(took)), f"{duration(min(took))} to {duration(max(took))}")
        for way, took in ways.items()
    ]
    rows.append(("The first volume, which fills the cache", duration(first), "Once"))
    printing.table(("Way", "Median", "Range"), rows)
