"""Sitcast turns firewall and IDS events into situation forecasts and alerts."""
