"""Actions that are taught from a clip and told by how a silhouette changes, with covariance descriptors."""

from typing import Literal

Subjects = Literal["arms", "bodies"]
