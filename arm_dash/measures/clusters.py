"""How much less certain a sum over baskets is when they come in clusters, such as customers."""

import numpy as np

from arm_dash.arrays import Floats, Ints


def cluster_effect(scores: Floats, clusters: Ints) -> float:
    """The sum's variance by cluster over its variance by basket, and at least 1.

    A basket in cluster -1 stands alone.

    >>> cluster_effect(np.array([1.0, 1.0, -1.0, -1.0]), np.array([0, 0, -1, -1]))
    1.5
    """
    is_alone = clusters < 0
    sums = np.bincount(clusters[~is_alone], scores[~is_alone])
    by_basket = np.square(scores).sum()
    by_cluster = np.square(sums).sum() + np.square(scores[is_alone]).sum()
    return max(1.0, float(by_cluster / by_basket)) if by_basket else 1.0
