"""Decides when to raise an alert, and what it says."""
