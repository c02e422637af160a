"""The parts of the CAD-120 benchmark."""
