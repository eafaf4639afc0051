"""The API's refusals in a form: the field that each is about, and its words for a person."""

import re
from collections.abc import Sequence

from skerry.dashboard.forms import Entries, Field

_PREAMBLE = re.compile(r"^Invalid input for '[^']*': ")
_DECODER_PROBLEMS = {  # The first that matches counts.
    r"Expected `\w+` of length <= (\d+)": r"It is too long: \1 is the most.",
    r"Expected `\w+` of length >= (\d+)": r"It is too short: \1 is the least.",
    r"Expected `\w+` <= (\S+)\.": r"It can be at most \1.",
    r"Expected `\w+` >= (\S+)\.": r"It must be at least \1.",
    r"Expected `\w+` > (\S+)\.": r"It must be more than \1.",
    r"Expected `int\b": "It must be a whole number.",
    r"Expected `str` matching": "It has a character that is not allowed here.",
    r"Expected `": "This is not a value that it can have.",
    r"Object missing required field": "This is required.",
}


def culprit(fields: Sequence[Field], entries: Entries, message: str) -> Field | None:
    """Return the field whose key the message names, or else the one that it quotes most of."""

    def evidence(each: Field) -> tuple[bool, int]:
        key = re.escape(each.name.rpartition(".")[2])
        is_named = bool(re.search(rf"['`.]{key}['`\[]", message))
        # A short text could be in any message by chance, unless it is quoted.
        typed = [text if len(text) > 7 else f"'{text}'" for text in each.given(entries)]
        quoted = (text for text in (*each.error_phrases, *typed) if text.lower() in message.lower())
        return is_named, max(map(len, quoted), default=0)

    found = max(fields, key=evidence, default=None)
    return found if found and any(evidence(found)) else None


def sentence(fields: Sequence[Field], message: str) -> str:
    """Put the decoder's findings in plain words, and fields' labels in place of their keys."""
    message = _PREAMBLE.sub("", message)
    for pattern, plain in _DECODER_PROBLEMS.items():
        if found := re.match(pattern, message):
            return found.expand(plain)
    for each in fields:
        message = message.replace(f"'{each.name.rpartition('.')[2]}'", f"'{each.label}'")
    return message


def by_field(fields: Sequence[Field], entries: Entries, message: str) -> dict[str, str]:
    """Return a refusal under the name of the field that it is about, or under "" if none."""
    blamed = culprit(fields, entries, message)
    return {blamed.name if blamed else "": sentence(fields, message)}
