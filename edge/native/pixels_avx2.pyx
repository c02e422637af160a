"""The pixel passes, built with AVX2. Import this only where `pixels_base.avx2_runs_here`."""

include "pixels.pxi"
