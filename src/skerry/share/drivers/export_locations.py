"""The export location of a share: the path that its clients mount."""


def export_path_of(ip: str, protocol: str, name: str) -> str:
    if protocol == "CIFS":
        return f"\\\\{ip}\\{name}"
    return f"[{ip}]:/{name}" if ":" in ip else f"{ip}:/{name}"
