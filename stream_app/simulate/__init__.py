"""Seeded, labelled firewall and IDS logs of a small network."""

from stream_app.simulate.network import SETTINGS_TOML, ZONES
from stream_app.simulate.simulation import Line, Simulation, simulate

__all__ = ["SETTINGS_TOML", "ZONES", "Line", "Simulation", "simulate"]
