"""Decision trees as plain arrays, so that storing a model and predicting need only NumPy."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from naql.numeric.arrays import Array, Floats, Ints

_CELL_BATCH_SIZE = 1 << 16


@dataclass(frozen=True, eq=False)
class Trees:
    """A tree ensemble. Node ids run through all trees, and a node's id is greater than its parent's."""

    roots: Ints
    feature: Ints
    threshold: Floats
    """A row goes to the first child if its feature value is at most the threshold."""
    children: Ints
    """Two node ids for each node. A leaf has itself as both children."""
    value: Floats
    """A row of outputs for each node."""

    def __call__(self, features: Array) -> Floats:
        """Return, for each row of `features`, the sum of the outputs of the leaves that it reaches."""
        features = np.ascontiguousarray(features, np.float32)
        outputs = np.zeros((len(features), self.value.shape[1]))
        batch_size = max(1, _CELL_BATCH_SIZE // len(self.roots))
        for start in range(0, len(features), batch_size):
            rows = features[start : start + batch_size]
            row_starts = np.arange(len(rows))[:, None] * rows.shape[1]
            nodes = np.broadcast_to(self.roots, (len(rows), len(self.roots)))
            for _ in range(self._depth):
                above = rows.take(row_starts + self.feature.take(nodes)) > self.threshold.take(nodes)
                nodes = self.children.take(2 * nodes + above)
            outputs[start : start + batch_size] = self.value.take(nodes, axis=0).sum(axis=1, dtype=np.float64)
        return outputs

    def predict_probability(self, features: Array) -> Floats:
        """Return the positive class's probability, for boosted trees whose single output is a logit."""
        return 0.5 + 0.5 * np.tanh(self(features)[:, 0] / 2)

    def to_arrays(self, prefix: str) -> dict[str, Array]:
        """Return the fields as arrays named `prefix.field`."""
        return {f"{prefix}.{column.name}": getattr(self, column.name) for column in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], prefix: str) -> Self:
        """Build the trees from the `arrays` that `to_arrays` returned for `prefix`."""
        return cls(*(arrays[f"{prefix}.{column.name}"] for column in fields(cls)))

    @cached_property
    def _depth(self) -> int:
        depth, nodes = 0, self.roots
        while len(nodes := nodes[self.children[nodes, 0] > nodes]):
            depth, nodes = depth + 1, np.unique(self.children[nodes].clip(nodes[:, None] + 1))
        return depth
