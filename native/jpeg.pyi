from native.arrays import Array, Image

class Code:
    def __init__(self, counts: bytes, values: bytes) -> None: ...

class Scan:
    small: Image
    def __init__(
        self,
        data: memoryview,
        width: int,
        height: int,
        components: tuple[tuple[int, int, bytes, Code, Code], ...],
        interval: int,
    ) -> None: ...
    def shape(self, index: int) -> tuple[int, int]: ...
    def draw(self, index: int, plane: Image, left: int, top: int, right: int, bottom: int) -> None: ...
    def draw_at(self, plane: Image, rows: Array, columns: Array) -> None: ...
