"""Step 2: events become integer totals for each zone and window."""
