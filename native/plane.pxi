# Distances from a point to polygons and to rays. Points are pairs, (x, y).

from libc.math cimport INFINITY, sqrt

import numpy as np


cdef class Polygon:
    cdef double[:, ::1] corners

    def __init__(self, corners):
        self.corners = np.array(corners, np.float64).reshape(-1, 2)

    def outside(self, point):
        """How far the point is from the outline; negative within it."""
        cdef double x, y, x0, y0, x1, y1, along, least = INFINITY
        cdef Py_ssize_t corner, count = self.corners.shape[0]
        cdef bint inside = False
        x, y = point
        for corner in range(count):
            x0, y0 = self.corners[corner, 0] - x, self.corners[corner, 1] - y
            x1, y1 = self.corners[(corner + 1) % count, 0] - x, self.corners[(corner + 1) % count, 1] - y
            if (y0 > 0) != (y1 > 0) and (x0 * y1 > x1 * y0) == (y1 > y0):
                inside = not inside
            x1, y1 = x1 - x0, y1 - y0
            along = min(max(-(x0 * x1 + y0 * y1) / (x1 * x1 + y1 * y1), 0), 1) if x1 or y1 else 0
            x0, y0 = x0 + along * x1, y0 + along * y1
            least = min(least, x0 * x0 + y0 * y0)
        return -sqrt(least) if inside else sqrt(least)


cdef class Ray:
    """`direction` has length 1."""

    cdef double x, y, along_x, along_y

    def __init__(self, origin, direction):
        self.x, self.y = origin
        self.along_x, self.along_y = direction

    def along(self, point):
        """How far the point is past the origin."""
        cdef double x, y
        x, y = point
        return (x - self.x) * self.along_x + (y - self.y) * self.along_y

    def across(self, point):
        """How far the point is to one side."""
        cdef double x, y
        x, y = point
        return (x - self.x) * self.along_y - (y - self.y) * self.along_x

    def away(self, point):
        cdef double x, y
        x, y = point
        return self.distance(x, y, INFINITY)

    cdef double distance(self, double x, double y, double length) noexcept:
        cdef double along = min(max((x - self.x) * self.along_x + (y - self.y) * self.along_y, 0), length)
        x, y = x - self.x - along * self.along_x, y - self.y - along * self.along_y
        return sqrt(x * x + y * y)


def nearest_ray(dict rays, point, double length=INFINITY):
    """The key of the nearest ray, and how near it is. With a `length` of 0, only the origins count."""
    cdef double x, y, away, least = INFINITY
    cdef Ray ray
    x, y = point
    nearest = None
    for key, ray in rays.items():
        away = ray.distance(x, y, length)
        if away < least:
            nearest, least = key, away
    return nearest, least


def drawn_on(start, end, size):
    """Where the line from `start` through `end` leaves a picture of that width and height."""
    cdef double x, y, way_x, way_y, width, height, step = INFINITY
    x, y = end
    way_x, way_y = start
    way_x, way_y = x - way_x, y - way_y
    width, height = size
    if way_x:
        step = ((width if way_x > 0 else 0) - x) / way_x
    if way_y:
        step = min(step, ((height if way_y > 0 else 0) - y) / way_y)
    return (x + way_x * step, y + way_y * step) if way_x or way_y else end
