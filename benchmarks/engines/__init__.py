"""Sitcast beside other stream engines on one job: `python -m benchmarks.engines --help`."""
