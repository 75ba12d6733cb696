"""Restore text that is stored reversed under a direction override, and so is displayed in the right order."""

from dataclasses import replace

lazy import regex

from naql.text.document import INVISIBLE_CHARACTERS, Document, Flag

_LEFT_TO_RIGHT_OVERRIDE, _RIGHT_TO_LEFT_OVERRIDE, _POP_FORMATTING = "\u202d", "\u202e", "\u202c"
_MIN_REVERSED_LETTERS = 2
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")

# An override ends with its paragraph at the latest.
_OVERRIDE = r"([\u202d\u202e])([^\u202a-\u202e\n\r\u2029]++)"


def choose_override_controls(text: str, is_right_to_left: bool) -> tuple[str, str]:
    """Return the control characters that express markup's override of `text`; empty if it has no effect."""
    if not _is_reversed_by_override(text, is_right_to_left):
        return "", ""
    return _RIGHT_TO_LEFT_OVERRIDE if is_right_to_left else _LEFT_TO_RIGHT_OVERRIDE, _POP_FORMATTING


def restore_overridden_text(document: Document) -> Document:
    """Return `document` with each reversed run in reading order, and flagged. Offsets do not change."""
    if _LEFT_TO_RIGHT_OVERRIDE not in document.text and _RIGHT_TO_LEFT_OVERRIDE not in document.text:
        return document
    flags: list[Flag] = []

    def restore_run(match: regex.Match[str]) -> str:
        is_right_to_left = match[1] == _RIGHT_TO_LEFT_OVERRIDE
        if not _is_reversed_by_override(match[2], is_right_to_left):
            return match[0]
        is_adjacent = flags and not any(map(str.isalnum, document.text[flags[-1].end : match.start()]))
        flags.append(
            Flag(INVISIBLE_CHARACTERS, flags.pop().start if is_adjacent else match.start(), match.end())
        )
        clusters = regex.findall(r"\P{M}\p{M}*|\p{M}+", match[2])
        # The opposite override keeps the display unchanged.
        control = _LEFT_TO_RIGHT_OVERRIDE if is_right_to_left else _RIGHT_TO_LEFT_OVERRIDE
        return control + "".join(reversed(clusters)).translate(_MIRRORED)

    text = regex.sub(_OVERRIDE, restore_run, document.text)
    return replace(
        document, text=text, flags=tuple(sorted([*document.flags, *flags], key=lambda flag: flag.start))
    )


def _is_reversed_by_override(text: str, is_right_to_left: bool) -> bool:
    """Return whether the letters of `text` belong to scripts of the other direction than the override's."""
    left_count = len(regex.findall(r"(?V1)[\p{L}&&\p{Bidi_Class=L}]", text))
    right_count = len(regex.findall(r"(?V1)[\p{L}&&[\p{Bidi_Class=R}\p{Bidi_Class=AL}]]", text))
    opposed_count, other_count = (left_count, right_count) if is_right_to_left else (right_count, left_count)
    return opposed_count >= _MIN_REVERSED_LETTERS and opposed_count > other_count
