"""Mathematics with no camera and no network."""
