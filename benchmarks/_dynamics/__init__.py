"""The parts of the `dynamics` benchmark."""
