"""What events mean in one line of work. A domain plugs into the Scene."""
