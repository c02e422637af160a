"""Actions that are taught from a clip and told by the path of a hand, with hidden Markov models."""
