"""The bits with which the pixel kernels mark a cell. marks.pxd declares them."""

globals().update(CHANGED=CHANGED, SHADED=SHADED, MOVING=MOVING, SKIN=SKIN, ARM=ARM, CLAIMED=CLAIMED)
