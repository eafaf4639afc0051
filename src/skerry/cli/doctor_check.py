"""`skerry doctor` and `skerry check`. Each returns its exit status."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from skerry.backup.check import check_repository
from skerry.backup.repositories.restic import RESTIC
from skerry.cli import loading, printing
from skerry.compute.consoles.novnc import novnc_blocker
from skerry.compute.drivers.common.host_support import kvm_works
from skerry.core.backend import Blocker
from skerry.node import audit, repair
from skerry.node.backends import Backends
from skerry.node.state_directory import StateDirectory
from skerry.volume.backends import remarks as volume_remarks


class _Diagnosis(msgspec.Struct):
    kind: str
    name: str
    blockers: Sequence[Blocker] = msgspec.field(name="gaps")
    remarks: Sequence[str]


def doctor(
    state_dir: Path | None,
    config: Path | None,
    sets: Sequence[str],
    profile: str | None,
    *,
    as_json: bool,
) -> int:
    state = StateDirectory(state_dir)
    settings = loading.settings_for(state, config, sets, {"profile": profile})
    if not (config or sets or profile):
        with suppress(OSError):
            settings = state.last_settings() or settings
    backends = Backends(state.path, msgspec.structs.replace(settings, simulate=False))
    remarks = {each.name: list(volume_remarks(each)) for each in backends.volumes}
    found = [
        _Diagnosis(b.kind, b.name, b.blockers, remarks[b.name] if b in backends.volumes else [])
        for b in backends
    ]
    novnc = novnc_blocker(settings.compute.console)
    if as_json:
        printing.as_json({"backends": found, "kvm": kvm_works(), "novnc": novnc is None})
    else:
        printing.lines(_tell(found, novnc))
    return int(any(each.blockers for each in found))


def _tell(found: Sequence[_Diagnosis], novnc: Blocker | None) -> Iterator[str]:
    for each in found:
        yield f"{'cannot run' if each.blockers else 'ready':<11}{each.kind} {each.name}"
        for remark in (
            *(f"{blocker.problem}: {blocker.remedy}" for blocker in each.blockers),
            *each.remarks,
        ):
            yield f"{'':<13}{remark}"
    yield "Guests use KVM." if kvm_works() else "KVM is not usable, so guests are emulated."
    if restic := RESTIC.blocker():
        yield f"Backups cannot run, as {restic.problem}: {restic.remedy}"
    if novnc:
        yield f"Guests' screens cannot be shown, as {novnc.problem}: {novnc.remedy}"
    if any(each.blockers for each in found):
        yield "`skerry up` starts what can run. `skerry up --simulate` needs none of this."


def check(state_dir: Path | None, *, as_json: bool, with_repair: bool, backups: bool) -> int:
    with loading.existing(state_dir) as cloud:
        for finding in repair.run(cloud) if with_repair else ():
            print(f"{'mended':<11}{finding.subject}: {finding.detail}", file=sys.stderr)
        report = audit.run(cloud)
        if backups:
            meter, label = printing.Meter(), "Reading the repository"
            found = check_repository(cloud.backups, lambda now: meter.show(label, now.percent))
            report.findings.extend(audit.Finding(*each) for each in found)
            meter.show(label, 100)
    if as_json:
        printing.as_json(report)
    else:
        for finding in (*report.unmanaged, *report.findings):
            print(f"{finding.problem:<10} {finding.subject}: {finding.detail}")
        print(f"Findings: {len(report.findings) or 'none'}.")
    return int(bool(report.findings))
