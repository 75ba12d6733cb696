"""Read files, directories and ZIP archives into `Document` objects."""

from naql.readers.formats import read_bytes
from naql.readers.inputs import Input, find_inputs, read
from naql.registry.protocols import Reader
from naql.text.document import Document, Flag

__all__ = ["Document", "Flag", "Input", "Reader", "find_inputs", "read", "read_bytes"]
