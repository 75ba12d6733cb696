"""Writing of examples as a corpus in PAN's layout."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from naql.errors import UsageError
from naql.evaluate.pan_files import Pair
from naql.storage.saving import write_new_files
from naql.train.compose import Example


def write_corpus(examples: Iterable[Example], output_directory: Path) -> None:
    """Write `examples` and their ground truth to `output_directory`, which must be absent or empty."""
    files: dict[str, str] = defaultdict(str)
    for example_id, example in enumerate(examples, 1):
        pair = Pair(f"suspicious-document{example_id:05}.txt", f"source-document{example_id:05}.txt")
        files[f"susp/{pair.suspect}"], files[f"src/{pair.source}"] = example.suspect, example.source
        files[f"{example.kind}/{pair.xml_name}"] = _format_truth_xml(pair, example)
        for pair_list_name in ("pairs", f"{example.kind}/pairs"):
            files[pair_list_name] += f"{pair.suspect} {pair.source}\n"
    if output_directory.exists() and (not output_directory.is_dir() or any(output_directory.iterdir())):
        raise UsageError(f"{output_directory} is not empty; pass a new directory to --out")
    write_new_files({output_directory / name: text for name, text in files.items()})


def _format_truth_xml(pair: Pair, example: Example) -> str:
    features = "".join(
        f'<feature name="plagiarism" obfuscation="{example.kind}" this_offset="{start}" '
        f'this_length="{end - start}" source_reference="{pair.source}" source_offset="{source_start}" '
        f'source_length="{source_end - source_start}"/>\n'
        for start, end, source_start, source_end in example.cases
    )
    return f'<document reference="{pair.suspect}">\n{features}</document>\n'
