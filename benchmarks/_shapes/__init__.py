"""The parts of the `weizmann` benchmark."""
