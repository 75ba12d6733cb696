"""Placeholder characters that encode glyph metadata inline, until the text is in logical order."""

import re

GAPS = "".join(map(chr, range(0xFDE0, 0xFDF0)))
"""Quantized distances between glyphs, narrowest first. Which of them are spaces is decided per line."""

MIN_GAP_EMS = 0.09
"""A smaller distance is kerning."""

PRE_BASE_PREFIX = "\ufdd8"
"""Precedes an Indic sign that has a separate glyph, which may be drawn before its base consonant."""

ZERO_WIDTH_PREFIX = "\ufdd9"
"""Precedes a letter whose glyph has zero width, and is most likely the dots of the adjacent letter."""

OPTIONAL_SPACE = "\ufdda"
"""A space glyph at the edge of a glyph run. Word draws some underneath a letter, where they are no space."""

FIRST_DOTS, LAST_DOTS = "\U00100000", "\U0010fffd"
DOTS = f"[{FIRST_DOTS}-{LAST_DOTS}]"
"""A character class. Every glyph with the dots of a ligature gets a distinct private-use character."""

FIRST_UNMAPPED, LAST_UNMAPPED = 0xF0000, 0xFBFFF
UNMAPPED = f"[{chr(FIRST_UNMAPPED)}-{chr(LAST_UNMAPPED)}]"
"""A character class. Every glyph without a Unicode mapping gets a distinct private-use character."""

UNMAPPED_GLYPH = re.compile(UNMAPPED)
ANY_GAP = re.compile(f"[{GAPS}]")


def encode_gap(width_ems: float) -> str:
    """Return the character of `GAPS` for a distance of `width_ems`."""
    return GAPS[min(int(width_ems / 0.06), len(GAPS) - 1)]
