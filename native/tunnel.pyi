from native.arrays import Array, Image

FRAMES: int
SIDE: int
FEATURES: int

class Tunnel:
    centroid: list[float]
    def push(self, mask: Image) -> int: ...
    def covariance(self, end_weight: float, ridge: float) -> tuple[Array, float]: ...
