"""The array code of window scoring, against plain references."""

from random import Random

import numpy as np
import pytest

from naql.align.batch import Batch
from naql.align.engine import Engine
from naql.align.rewrites.candidates import iter_window_candidates
from naql.align.rewrites.regions import select_regions
from naql.align.rewrites.similarities import _compute_neighbor_maxima
from naql.align.rewrites.windows import enumerate_windows
from naql.align.seed.chunks import split_into_chunks
from naql.align.settings import Settings
from naql.align.spans import Spans
from samples import generate_text


def make_batch(*pairs):
    return Batch(Engine(Settings()).analyze_pairs(pairs))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (2, 9), (11, 7)])
def test_neighbor_maxima_match_reference(shape):
    strengths = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    actual = _compute_neighbor_maxima(strengths)
    assert actual.shape == shape
    for row, column in np.ndindex(shape):
        neighbors = [
            strengths[other_row, other_column]
            for other_row, other_column in np.ndindex(shape)
            if 0 < abs(other_row - row) <= 3 and 0 < abs(other_column - column) <= 3
        ]
        assert actual[row, column] == max(neighbors, default=0)


@pytest.mark.parametrize("chunk_count", [1, 2, 8, 9, 20])
def test_window_maxima_match_reference(chunk_count):
    values = np.random.default_rng(chunk_count).integers(0, 256, (chunk_count, 5), np.uint8)
    windows = enumerate_windows(chunk_count, True, True)
    inside, outside = windows.compute_inside_maxima(values), windows.compute_outside_maxima(values)
    for index, (start, end) in enumerate(zip(windows.start, windows.end, strict=True)):
        assert (inside[index] == values[start:end].max(axis=0)).all()
        assert (outside[index] == np.vstack([values[:start], values[end:]]).max(axis=0, initial=0)).all()


def test_windows_avoid_borders_inside_text():
    windows = enumerate_windows(20, False, False)
    assert (windows.start.min(), windows.end.max()) == (1, 19)


@pytest.mark.parametrize("seed", range(5))
def test_regions_are_bounded_and_contain_every_seed_with_margin(seed):
    random = Random(seed)
    batch = make_batch([generate_text(random.choice((100, 4000)), random) for _ in range(2)])
    chunks = batch.derived(split_into_chunks)
    bounds = chunks.text_bounds
    rows, columns = (np.random.default_rng(seed).integers(*bounds[side : side + 2], 40) for side in (0, 1))
    seeds = Spans.of(np.zeros(40), *chunks.starts[[rows, rows + 1, columns, columns + 1]])
    regions = select_regions(batch, seeds)
    assert regions.length.max() <= 20
    assert regions.source_length.max() <= 36
    for row, column in zip(rows, columns, strict=True):
        assert (
            (regions.start <= max(row - 4, 0))
            & (regions.end >= min(row + 5, bounds[1]))
            & (regions.source_start <= max(column - 4, bounds[1]))
            & (regions.source_end >= min(column + 5, bounds[2]))
        ).any()


@pytest.mark.parametrize("suspect", ["It is what it is.", "Salt.", "1 2 3. " * 40])
@pytest.mark.parametrize("source", ["And so on.", "The salt pans are flooded each April. " * 3])
def test_degenerate_texts_give_finite_features(suspect, source):
    batch = make_batch((suspect, source))
    [candidates] = iter_window_candidates(batch, select_regions(batch, batch.whole))
    assert np.isfinite(list(candidates.features.values())).all()
