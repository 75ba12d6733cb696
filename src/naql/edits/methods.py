"""Selection of the explanation method by name."""

from collections.abc import Iterator, Sequence

from naql.align.excerpts import AnalysisPair
from naql.edits.edit import Explanation
from naql.edits.learned import explain_learned
from naql.edits.model import load_default_model
from naql.edits.paper import explain_by_paper
from naql.edits.spacing import normalize_spacing
from naql.errors import UsageError, make_unknown_name_error
from naql.numeric.arrays import slice_by_budget

METHODS = ("default", "paper")
MAX_PASSAGE_WORDS = 200_000


def explain_pairs(pairs: Sequence[AnalysisPair], method: str = "default") -> Iterator[Explanation]:
    """Validate `method` and the passage lengths, then return a lazy explanation for each of `pairs`."""
    if method not in METHODS:
        raise make_unknown_name_error("method", method, METHODS)
    word_counts = [max(len(suspect.words), len(source.words)) for suspect, source in pairs]
    if max(word_counts, default=0) > MAX_PASSAGE_WORDS:
        raise UsageError(
            f"a passage of {max(word_counts):,} words is over the limit of {MAX_PASSAGE_WORDS:,}; "
            "split it into shorter passages"
        )
    if method == "paper":
        return (explain_by_paper(*pair) for pair in pairs)
    return (
        explain_learned(*sequences, load_default_model())
        for batch in slice_by_budget(word_counts, MAX_PASSAGE_WORDS)
        for sequences in normalize_spacing(pairs[batch])
    )
