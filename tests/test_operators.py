from itertools import groupby

import numpy as np
import pytest

from gramga import GramgaError, IntervalEncoding, SymbolicEncoding
from gramga.genetic import operators

BINARY, BYTES = IntervalEncoding("ab", 6, 14, 2), SymbolicEncoding("ab", 3, 8, 3)
WIDE = SymbolicEncoding([f"w{k}" for k in range(300)], 3, 8, 3)


def loci(population, encoding):
    return np.unpackbits(population, axis=1)[:, : encoding.bits] if encoding is BINARY else population


@pytest.mark.parametrize("seed", range(20))
def test_selection_counts_are_within_one_of_their_expectation(seed):
    rng = np.random.default_rng(seed)
    size, count, pressure = rng.integers(2, 60), rng.integers(1, 200), rng.uniform(1, 2)
    scores = rng.integers(12, size=size) / 7
    ranks = np.array([(scores < score).sum() + ((scores == score).sum() - 1) / 2 for score in scores])
    expected = (2 - pressure + 2 * (pressure - 1) * ranks / (size - 1)) * count / size
    counts = np.bincount(operators.rank_selection(scores, count, rng, pressure), minlength=size)
    assert counts.sum() == count
    assert (np.abs(counts - expected) < 1).all()


def test_selection_is_shuffled():
    chosen = operators.rank_selection(np.zeros(1000), 1000, np.random.default_rng(1))
    assert sorted(chosen) == list(range(1000))
    assert abs(np.corrcoef(chosen, np.arange(1000))[0, 1]) < 0.1


@pytest.mark.parametrize("encoding", [BINARY, BYTES, WIDE])
@pytest.mark.parametrize(
    ("crossover", "stretches"),
    [(operators.one_point_crossover, {2}), (operators.two_point_crossover, {3}), (operators.uniform_crossover, None)],
)
def test_crossover_swaps_the_right_stretches(encoding, crossover, stretches):
    low = np.zeros(encoding.width, encoding.dtype)
    high = encoding.from_bits("1" * encoding.bits) if encoding is BINARY else encoding.highest
    parents = np.array([low, high] * 1000 + [high])
    children = crossover(parents, encoding, np.random.default_rng(1))
    assert not parents[::2][:-1].any()
    assert (children[-1] == high).all()
    first, second = loci(children[:-1:2], encoding), loci(children[1::2], encoding)
    assert (first + second == loci(high[None], encoding)).all()
    assert ((first == 0) | (second == 0)).all()
    crossed = first[first.any(1)] > 0
    assert 870 < len(crossed) < 930
    found = {len(list(groupby(row))) for row in crossed.tolist()}
    assert found == stretches if stretches else min(found) > 3
    assert crossed[:, 1:-1].any(0).all()


@pytest.mark.parametrize("encoding", [BINARY, BYTES, WIDE])
def test_mutation_changes_one_locus_on_average_and_stays_legal(encoding):
    rng = np.random.default_rng(1)
    parents = encoding.random(5000, rng)
    children = operators.point_mutation(parents, encoding, rng)
    changed = loci(children, encoding) != loci(parents, encoding)
    assert 0.95 < changed.sum(1).mean() < 1.05
    assert changed.any(0).all()
    np.testing.assert_array_equal(operators.hamming_distances(children, parents, encoding), changed.sum(1))
    assert (loci(operators.point_mutation(parents, encoding, rng, 1), encoding) != loci(parents, encoding)).all()
    assert (operators.point_mutation(parents, encoding, rng, 0) == parents).all()
    assert 300 < (operators.segment_mutation(parents, encoding, rng) != parents).any(1).sum() < 560


def test_bad_settings():
    rng = np.random.default_rng(1)
    with pytest.raises(GramgaError, match="pressure"):
        operators.rank_selection(np.ones(3), 3, rng, 3)
    with pytest.raises(GramgaError, match="rate"):
        operators.point_mutation(BINARY.random(2), BINARY, rng, -1)
    with pytest.raises(GramgaError, match="columns"):
        operators.two_point_crossover(BYTES.random(2), BINARY, rng)
