"""From a frame to tracked hands and to the places where the table has changed."""
