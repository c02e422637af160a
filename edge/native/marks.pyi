CHANGED: int
SHADED: int
MOVING: int
SKIN: int
ARM: int
CLAIMED: int
