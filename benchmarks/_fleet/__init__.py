"""A floor of simulated devices, and a console with a long past, for the fleet benchmark."""
