"""Finding the lines of a program's output that say why it failed.

They are seldom the last ones. Ganesha and Samba log the cause, then some general remarks, and then
a stack trace.
"""

import errno
import os
import re

_SHORT_OUTPUT_LINES = 3
_LINES_FROM_EACH_END = 4
_MAX_LINE_LENGTH = 300

_PREFIX = re.compile(
    r"""
      ^[\d/]+\ [\d:]+\ :\ epoch\ .*?\]\ \w+\ :[^:]+:                # Ganesha
    | ^[\d-]+\ [\d:.+]+:\ \d+:\                                     # libvirt
    """,
    re.VERBOSE,
)
_NOISE = re.compile(
    r"""
      ^\W*$ | ^(EVENT|info)\ :                                      # Rulers and progress
    | \[0x[0-9a-f]+\]$ | ^\s+File\ " | (?i:backtrace)               # Stack traces
    | ^dumping\ core | ^coredump\ is | consider\ reporting\ this\ bug
    """,
    re.VERBOSE,
)
_FAILURE = re.compile(
    "|".join(
        [
            r"^(CRIT|MAJ) :",
            r"(?i:error|fail|fatal|panic|invalid|unsupported|unable|cannot|can't|could not)",
            *(re.escape(os.strerror(number)) for number in errno.errorcode),
        ]
    )
)


def gist(output: str) -> str:
    """Return the lines that report a failure, and the last line, as one sentence."""
    lines = (_PREFIX.sub("", line).rstrip() for line in output.splitlines())
    distinct = list(dict.fromkeys(line.strip() for line in lines if not _NOISE.search(line)))
    chosen = distinct[-_SHORT_OUTPUT_LINES:]
    if len(distinct) > _SHORT_OUTPUT_LINES and any(map(_FAILURE.search, distinct)):
        chosen = [*filter(_FAILURE.search, distinct[:-1]), distinct[-1]]
        # Of many errors, the first ones give the cause and the last ones the outcome.
        del chosen[_LINES_FROM_EACH_END:-_LINES_FROM_EACH_END]
    return ("; ".join(map(_shortened, chosen)) or "it gave no reason") + "."


def _shortened(line: str) -> str:
    """Cut out the middle, because a long path often lies between the subject and the cause."""
    half = _MAX_LINE_LENGTH // 2
    line = line.rstrip(".")
    return line if len(line) <= _MAX_LINE_LENGTH else f"{line[:half]}...{line[-half:]}"
