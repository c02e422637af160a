"""A blackjack table as video: the acts of `edge.simulator.game`, done by hands."""
