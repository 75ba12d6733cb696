"""Normalizes arguments that accept one value or several."""

import os
from typing import Any

from naql.readers.inputs import Input
from naql.text.document import Document


def to_list(value: Any) -> list[Any]:
    """Return `value`, which is None, one name, path or document, or an iterable of them, as a list."""
    return [value] if isinstance(value, str | os.PathLike | Document | Input) else list(value or ())
