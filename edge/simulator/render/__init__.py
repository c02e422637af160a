"""Draws people and things from above.

Positions here are millimetres on the table, as complex numbers: x to the right, y down. A direction is a
complex number of length 1, so multiplying by it rotates.
"""
