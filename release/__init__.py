"""Builds the arm64 package and the card images on a Debian machine of any kind, without emulation."""
