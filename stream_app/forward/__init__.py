"""Delivers the alerts topic to SIEMs: `formats` say how an alert is written, `sinks` where it goes."""
