"""The best labels of a field, as an integer program on HiGHS. It needs the `exact` extra, and is not for the device."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from edge.geometry import Array
from edge.models.mrf_graph import Field


def solve_exactly(field: Field) -> Array:
    """There is a 0 or 1 for each label of each node, and a share for each pair of labels on each edge."""
    allowed = np.arange(field.unary.shape[1]) < field.sizes[:, None]
    paired = allowed[field.edges[:, 0], :, None] & allowed[field.edges[:, 1], None, :]
    gains = np.concatenate([field.unary[allowed], field.tables[paired]], dtype=float)
    whole = np.arange(len(gains)) < allowed.sum()
    constraints = _consistency(field.edges, allowed, paired)
    options = {"mip_rel_gap": 0, "presolve": False}  # Presolve doubles the time on these programs.
    result = milp(-gains, integrality=whole, bounds=Bounds(0, 1), constraints=constraints, options=options)
    if not result.success:
        raise ArithmeticError(result.message)
    labels: Array = np.nonzero(allowed)[1][result.x[whole] > 0.5]
    return labels


def _consistency(edges: Array, allowed: Array, paired: Array) -> LinearConstraint:
    """Each node has one label, and each edge's shares add up to the labels at its ends."""
    marks, at_ends = _numbered(allowed, 0), allowed[edges]
    sums = _numbered(at_ends, len(allowed))
    edge, first, second = np.nonzero(paired)
    shares = allowed.sum() + np.arange(len(edge))
    rows = np.concatenate([np.nonzero(allowed)[0], sums[edge, 0, first], sums[edge, 1, second], sums[at_ends]])
    columns = np.concatenate([marks[allowed], shares, shares, marks[edges][at_ends]])
    signs = np.where(np.arange(len(rows)) < len(rows) - at_ends.sum(), 1.0, -1.0)
    totals = np.arange(len(allowed) + at_ends.sum()) < len(allowed)
    return LinearConstraint(coo_array((signs, (rows, columns))), totals, totals)


def _numbered(mask: Array, start: int) -> Array:
    numbers: Array = start - 1 + mask.cumsum().reshape(mask.shape)
    return numbers
