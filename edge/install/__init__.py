"""Putting devices up: enrolment, the boot partition, and checks of a board."""
