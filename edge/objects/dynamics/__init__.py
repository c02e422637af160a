"""How hands and arms move between rests: phases, predictions, joints, and actions that run into each other."""
