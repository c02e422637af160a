"""Makes the models that a desk ships with, from the simulator alone."""
