"""`naql train frequencies`."""

from pathlib import Path

import click

from naql.cli import options
from naql.errors import UsageError, make_unknown_name_error
from naql.readers import read
from naql.registry.packs import load_available_packs
from naql.storage.saving import write_atomically
from naql.text.wordlists import format_frequencies
from naql.train.frequencies import (
    DEFAULT_WORD_COUNT,
    compute_zipf_values,
    count_words,
    load_wordfreq_frequencies,
)


@click.command()
@click.argument("code")
@click.argument("texts", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--wordfreq", is_flag=True, help="Take the frequencies from the wordfreq package, not from TEXTS."
)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The pack's frequencies.txt.",
)
@click.option(
    "--words",
    "max_words",
    type=click.IntRange(1),
    default=DEFAULT_WORD_COUNT,
    show_default=True,
    help="The maximum count of words to list.",
)
@click.option("--credit", default="", help="An attribution of the text, for the file's first line.")
@options.packs
def train_frequencies_command(
    code: str,
    texts: tuple[Path, ...],
    wordfreq: bool,
    out: Path,
    max_words: int,
    credit: str,
    packs: tuple[str, ...],
) -> None:
    """Count the words of TEXTS, as the pack CODE normalizes them."""
    packs_by_code = {pack.code: pack for pack in load_available_packs(packs)}
    if code not in packs_by_code:
        raise make_unknown_name_error("language", code, packs_by_code)
    if wordfreq == bool(texts):
        raise UsageError("pass exactly one of TEXTS and --wordfreq")
    if out.exists() and any(map(out.samefile, texts)):
        raise UsageError(f"{out} is one of the TEXTS; choose another --out")
    pack = packs_by_code[code]
    counts = (
        load_wordfreq_frequencies(pack)
        if wordfreq
        else count_words((read(path).text for path in texts), pack)
    )
    zipfs = compute_zipf_values(counts, max_words)
    write_atomically(out, format_frequencies(zipfs, credit))
    click.echo(f"Wrote {len(zipfs):,} word frequencies to {out}")
