"""The `sitcast` command. Each subcommand's module is imported only when it runs, to start fast."""

from importlib import import_module
from typing import Any

import click

from stream_app.errors import UserError

COMMANDS = {
    "demo": "Watch Sitcast work on a local broker and simulated sensors.",
    "backtest": "Replay files, topics or a series through the production logic.",
    "worker": "Run one worker; start more to scale out.",
    "forward": "Deliver alerts to the configured SIEMs.",
    "dashboard": "Serve the live web view.",
    "check": "Validate the settings, broker, topics and sinks.",
    "parse": "Show how each line of a file is read.",
    "send": "Publish log files to the source topics.",
    "tail": "Print the forecasts, alerts or rejected topic.",
    "state": "Inspect a zone's stored state, or reset its model.",
    "train": "Fit starting weights to your own history.",
    "simulate": "Write seeded, labelled firewall and IDS logs.",
    "broker": "Run a one-node Apache Kafka on loopback.",
}


class Mistake(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise Mistake(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sitcast")
def main() -> None:
    """Forecast each network zone's security situation from firewall and IDS events."""
