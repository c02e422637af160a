"""Pictures and a clip for each alert."""
