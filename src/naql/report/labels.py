"""Builds the short names under which people read about documents."""

from collections import Counter
from collections.abc import Sequence

from naql.readers.platforms import count_common_prefix, remove_export_prefix, split_path
from naql.results.model import Result


def build_labels(results: Sequence[Result]) -> dict[str, str]:
    """Return a distinct label for each path in `results`: `AUTHOR: FILE`, or else the path.

    Directories that contain all of the documents are omitted.
    """
    components = [split_path(result.path) or (result.path,) for result in results]
    depth = count_common_prefix(parts[:-1] for parts in components)
    # From the shortest label of each document to the longest.
    choices = {
        result.path: [
            *(
                f"{result.author}: {name}"
                for name in (remove_export_prefix(parts[-1]), "/".join(parts[depth:]))
                if result.author
            ),
            "/".join(parts[depth:]),
        ]
        for result, parts in zip(results, components, strict=True)
    }
    counts = Counter(label for labels in choices.values() for label in set(labels))
    return {
        path: next((label for label in labels if counts[label] == 1), path)
        for path, labels in choices.items()
    }
