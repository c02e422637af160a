"""The running appliance: the loop, with the link, the config and the upkeep around it."""
