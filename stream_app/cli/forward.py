"""`sitcast forward`."""

import asyncio

import click

from stream_app.cli.options import settings_option
from stream_app.errors import UserError
from stream_app.settings import Settings


@click.command()
@settings_option
@click.option("--sink", "chosen", multiple=True, metavar="NAME", help="Only this sink; can be repeated.")
@click.option("--test", is_flag=True, help="Send one test alert to each sink, and stop.")
@click.option("--resend-parked", "resend", is_flag=True, help="Send the parked alerts again, and stop.")
def command(settings: Settings, chosen: tuple[str, ...], test: bool, resend: bool) -> None:
    """Deliver alerts to the SIEMs under [sinks] in the settings, until interrupted."""
    from stream_app.forward.probe import send_test_alerts
    from stream_app.forward.resend import resend_parked
    from stream_app.forward.service import forward
    from stream_app.logs import configure_logs

    if test and resend:
        raise UserError("Give either --test or --resend-parked.")
    names = _names(settings, chosen)
    configure_logs(settings.log_level)
    if not (test or resend):
        asyncio.run(forward(settings, names))
        return
    findings = asyncio.run((send_test_alerts if test else resend_parked)(settings, names))
    for finding in findings:
        click.echo(f"{'ok' if finding.ok else 'FAILED':6}  {finding.sink}: {finding.message}")
    if not all(finding.ok for finding in findings):
        raise SystemExit(2)


def _names(settings: Settings, chosen: tuple[str, ...]) -> list[str]:
    if not settings.sinks:
        raise UserError(
            "No sink is configured. Add one to the settings file (docs/siem.md has every kind), such as:\n\n"
            '[sinks.siem]\ntype = "syslog"\nhost = "siem.example.com"'
        )
    if unknown := [name for name in chosen if name not in settings.sinks]:
        raise UserError(f"There is no sink {unknown[0]}; the settings have {', '.join(settings.sinks)}.")
    return list(dict.fromkeys(chosen or settings.sinks))
