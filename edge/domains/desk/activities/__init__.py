"""Sub-activities, affordances and activities, and what comes next (Koppula, Gupta and Saxena, IJRR 2013)."""
