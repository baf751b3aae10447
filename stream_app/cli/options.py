"""Options that several commands share."""

from pathlib import Path

import click

from stream_app.settings.loading import CONFIG_VARIABLE, load_settings

settings_option = click.option(
    "--config",
    "settings",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar=CONFIG_VARIABLE,
    callback=lambda _context, _option, path: load_settings(path),
    help="The settings file.  [default: ./sitcast.toml]",
)
"""Passes the loaded `Settings` to the command as `settings`."""
