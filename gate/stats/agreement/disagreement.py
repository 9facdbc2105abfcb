"""How far apart the ratings of each item are, summed over its ordered pairs of raters."""

from collections.abc import Iterator

import numpy as np

from gate.stats.labels import Floats, Ints, Labels


def unequal_pairs(labels: Labels) -> Floats:
    return labels.per_item**2 - labels.sum_by_item(labels.cells.votes**2)


def offsets_from_item_mean(labels: Labels, positions: Floats) -> Floats:
    """One for each cell."""
    item, value, votes = labels.cells
    means = labels.sum_by_item(votes * positions[value]) / np.maximum(labels.per_item, 1)
    return positions[value] - means[item]


def squared_differences(labels: Labels, positions: Floats) -> Floats:
    offsets = offsets_from_item_mean(labels, positions)
    return 2 * labels.per_item * labels.sum_by_item(labels.cells.votes * offsets**2)


def per_pair(labels: Labels, sums: Floats) -> Floats:
    """Each item's mean over its pairs; 0 where it has none."""
    means: Floats = sums / np.maximum(labels.per_item * (labels.per_item - 1), 1)
    return means


def cell_pairs(labels: Labels) -> Iterator[tuple[Ints, Ints]]:
    """Every two cells of the same item, once, in batches."""
    item = np.append(labels.cells.item, -1)
    left = np.arange(len(item) - 1)
    step = 1
    while len(left := left[item[left] == item[left + step]]):
        yield left, left + step
        step += 1


def confusion(labels: Labels) -> Ints:
    """How many pairs of raters gave an item these two values. Symmetric."""
    _, value, votes = labels.cells
    width = len(labels.scale)
    pairs = np.zeros(width * width)
    for left, right in cell_pairs(labels):
        keys = value[left] * width + value[right]
        pairs += np.bincount(keys, votes[left] * votes[right], width * width)
    table = pairs.reshape(width, width)
    same = np.bincount(value, votes * (votes - 1) / 2, width)
    return np.asarray(table + table.T + np.diag(same), np.int64)
