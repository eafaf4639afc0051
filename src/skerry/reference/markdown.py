"""Writing Markdown pages and tables."""

from collections.abc import Iterable, Sequence


def page(title: str, *blocks: str) -> str:
    notice = "<!-- Written by scripts/reference. Change the code, and run that. -->"
    return "\n\n".join([notice, f"# {title}", *filter(None, blocks)]) + "\n"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table without its empty columns, or nothing if it has no rows."""
    body = list(rows)
    if not (used := [n for n in range(len(headings)) if any(row[n] for row in body)]):
        return ""
    lines = [" | ".join(row[n].replace("|", r"\|") for n in used) for row in (headings, *body)]
    lines.insert(1, " | ".join("---" for _ in used))
    return "\n".join(f"| {line} |" for line in lines)


def names(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)
