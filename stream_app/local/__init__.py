"""Sitcast on one machine without Docker: a broker, and the demo."""
