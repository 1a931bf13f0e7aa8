"""scikit-learn's fitted histogram boosting as plain arrays, which predict with numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from ..core.arrays import Array, softmax
from ..storage.keys import Key, stored

_WALKS_PER_BATCH = 1 << 15
_STEPS_PER_SWEEP = 4


class _Tree(NamedTuple):
    """One tree as scikit-learn numbers it: every array has a row for each node, and the root comes first."""

    is_leaf: Array
    feature: Array
    threshold: Array
    missing_left: Array
    children: Array
    values: Array


@stored("Trees")
@dataclass(frozen=True, eq=False)
class Trees:
    """A classifier: the softmax of `offset` plus one leaf from each tree.

    Nodes are numbered with all splits first, then all leaves.
    A row goes to a split's first child if its `feature` is at most `threshold`, or is NaN and `missing_left` is set.
    """

    features: Annotated[int, Key("features")]
    roots: Annotated[Array, Key("roots", "trees")]
    feature: Annotated[Array, Key("feature", "splits")]
    threshold: Annotated[Array, Key("threshold", "splits")]
    missing_left: Annotated[Array, Key("missing_left", "splits")]
    children: Annotated[Array, Key("children", "splits 2")]
    leaves: Annotated[Array, Key("leaves", "leaves classes")]
    offset: Annotated[Array, Key("offset", "classes")]

    def __post_init__(self) -> None:
        splits, nodes = len(self.feature), len(self.feature) + len(self.leaves)
        for indices, limit in (self.roots, nodes), (self.feature, self.features), (self.children, nodes):
            if indices.dtype.kind not in "iu" or ((indices < 0) | (indices >= limit)).any():
                raise ValueError("a tree points outside itself")
        # With one way into each node, and children after their parents, a row visits no node twice.
        entries = np.concatenate([self.roots.astype(np.intp), self.children.astype(np.intp).ravel()])
        if (self.children <= np.arange(splits)[:, None]).any() or (np.bincount(entries, minlength=nodes) != 1).any():
            raise ValueError("a tree's nodes do not form a tree")
        if not len(self.roots) or not len(self.offset) or self.threshold.dtype.kind != "f":
            raise ValueError("an ensemble lacks trees, classes or thresholds")

    @classmethod
    def from_boosting(cls, boosting: Any) -> "Trees":
        """From a fitted `HistGradientBoostingClassifier` without categorical features."""
        # With two classes there is one tree a round, for the second class.
        outputs = np.eye(len(boosting.classes_))[-boosting.n_trees_per_iteration_ :]
        trees = [
            _Tree(
                nodes["is_leaf"].astype(bool),
                nodes["feature_idx"],
                np.minimum(nodes["num_threshold"], np.finfo(float).max),
                nodes["missing_go_to_left"],
                np.column_stack([nodes["left"], nodes["right"]]),
                np.outer(nodes["value"], output),
            )
            for predictors in boosting._predictors
            for nodes, output in zip((predictor.nodes for predictor in predictors), outputs, strict=True)
        ]
        return cls._join(boosting.n_features_in_, trees, boosting._baseline_prediction.ravel() @ outputs)

    @classmethod
    def _join(cls, features: int, trees: Sequence[_Tree], offset: Array) -> "Trees":
        sizes = [len(tree.is_leaf) for tree in trees]
        firsts = np.cumsum([0, *sizes[:-1]])
        nodes = _Tree(*map(np.concatenate, zip(*trees, strict=True)))
        split = ~nodes.is_leaf
        number = np.where(split, np.cumsum(split), split.sum() + np.cumsum(~split)).astype(np.int32) - 1
        return cls(
            int(features),
            number[firsts],
            nodes.feature[split].astype(np.min_scalar_type(features)),
            nodes.threshold[split],
            nodes.missing_left[split].astype(bool),
            number[(nodes.children + np.repeat(firsts, sizes)[:, None])[split]],
            nodes.values[~split].astype(np.float32),
            offset,
        )

    def probabilities(self, rows: Array) -> Array:
        """(n, features) to (n, classes), in the order of the fitted classifier's `classes_`."""
        rows = np.ascontiguousarray(rows, self.threshold.dtype)
        if rows.ndim != 2 or rows.shape[1] != self.features:
            raise ValueError(f"the trees take {self.features} features a row, not an array of shape {rows.shape}")
        sums = np.empty((len(rows), len(self.offset)))
        batch = max(1, _WALKS_PER_BATCH // len(self.roots))
        for first in range(0, len(rows), batch):
            reached = self.leaves.take(self._walk(rows[first : first + batch]), axis=0)
            sums[first : first + batch] = reached.sum(axis=0, dtype=float) + self.offset
        return softmax(sums)

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array, Array]:
        """The splits' arrays, extended so that a leaf leads to itself."""
        leaves = np.arange(len(self.leaves)) + len(self.feature)
        return (
            np.pad(self.feature.astype(np.intp), (0, len(leaves))),
            np.pad(self.threshold, (0, len(leaves))),
            np.pad(self.missing_left == 0, (0, len(leaves))),
            np.concatenate([self.children.astype(np.intp).ravel(), leaves.repeat(2)]),
        )

    def _walk(self, rows: Array) -> Array:
        """(trees, n): the leaf that each row reaches in each tree."""
        feature, threshold, missing_right, children = self._tables
        cells, has_missing, splits = rows.ravel(), np.isnan(rows).any(), len(self.feature)
        node = self.roots.astype(np.intp).repeat(len(rows))
        row_start = np.tile(np.arange(len(rows)) * self.features, len(self.roots))
        walk, reached = np.arange(len(node)), np.empty_like(node)
        while len(node):
            for _ in range(_STEPS_PER_SWEEP):
                value = cells.take(row_start + feature.take(node))
                right = value > threshold.take(node)
                if has_missing:
                    right |= np.isnan(value) & missing_right.take(node)
                node = children.take(node + node + right)
            reached[walk] = node
            going = np.flatnonzero(node < splits)
            node, row_start, walk = node.take(going), row_start.take(going), walk.take(going)
        return reached.reshape(len(self.roots), -1) - splits
