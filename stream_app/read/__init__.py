"""Step 1: log lines become events."""
