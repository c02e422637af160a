"""The parts of the desk benchmark."""
