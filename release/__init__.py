"""Builds the arm64 package and the card images on any Debian machine, without root and without emulation."""
