# Cuts a path of complex points into steps of equal length.

from libc.math cimport sqrt

cdef double TINY = 1e-9


def resample(const double complex[::1] path, double complex[:, ::1] steps):
    """Writes each step's middle, in spreads from the centre, and its heading. Returns centre, spread and length."""
    cdef Py_ssize_t step, leg = 0, legs = path.shape[0] - 1, count = steps.shape[0]
    cdef double length = 0, passed = 0, spread = 0, wanted, this_leg
    cdef double complex before, point, centre = 0
    if legs < 0 or steps.shape[1] != 2:
        raise ValueError("a path needs a point, and each step two columns")
    for step in range(legs):
        length += abs(path[step + 1] - path[step])
    before = path[0]
    for step in range(count):
        wanted, point = length * (step + 1) / count, path[legs]
        while leg < legs:
            this_leg = abs(path[leg + 1] - path[leg])
            if passed + this_leg > wanted:
                point = path[leg] + (path[leg + 1] - path[leg]) * ((wanted - passed) / this_leg)
                break
            passed, leg = passed + this_leg, leg + 1
        steps[step, 0], steps[step, 1] = (point + before) * 0.5, (point - before) * (1 / (abs(point - before) + TINY))
        centre, before = centre + steps[step, 0], point
    centre = centre * (1.0 / count)
    for step in range(count):
        point = steps[step, 0] - centre
        spread += point.real * point.real + point.imag * point.imag
    spread = sqrt(spread / count) + TINY
    for step in range(count):
        steps[step, 0] = (steps[step, 0] - centre) * (1 / spread)
    return centre, spread, length
