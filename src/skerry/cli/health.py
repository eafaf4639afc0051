"""`skerry doctor` and `skerry check`. Each returns its exit status."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from skerry.cli import opening
from skerry.compute.drivers.qemu_command import kvm_works
from skerry.node import audit, repair
from skerry.node.backends import Backends
from skerry.node.state import StateDirectory
from skerry.volume.backends import remarks as volume_remarks


def doctor(
    state_dir: Path | None, config: Path | None, sets: Sequence[str], profile: str | None
) -> int:
    state = StateDirectory(state_dir)
    settings = opening.settings_for(state, config, sets, {"profile": profile})
    if not (config or sets or profile):
        with suppress(OSError):
            settings = state.last_settings() or settings
    backends = Backends(state.path, msgspec.structs.replace(settings, simulate=False))
    remarks = {each.name: list(volume_remarks(each, settings.volume)) for each in backends.volumes}
    for backend in backends:
        print(f"{'cannot run' if backend.gaps else 'ready':<11}{backend.kind} {backend.name}")
        for gap in backend.gaps:
            print(f"{'':<13}{gap.problem}: {gap.remedy}")
        for remark in remarks[backend.name] if backend in backends.volumes else ():
            print(f"{'':<13}{remark}")
    print("Guests use KVM." if kvm_works() else "KVM is not usable, so guests are emulated.")
    if lacking := any(backend.gaps for backend in backends):
        print("`skerry up` starts what can run. `skerry up --simulate` needs none of this.")
    return int(lacking)


def check(state_dir: Path | None, *, as_json: bool, mend: bool) -> int:
    with opening.existing(state_dir) as cloud:
        for finding in repair.run(cloud) if mend else ():
            print(f"{'mended':<11}{finding.subject}: {finding.detail}", file=sys.stderr)
        report = audit.run(cloud)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(report)).decode())
    else:
        for finding in (*report.unmanaged, *report.findings):
            print(f"{finding.problem:<11}{finding.subject}: {finding.detail}")
        print(f"Findings: {len(report.findings) or 'none'}.")
    return int(bool(report.findings))
