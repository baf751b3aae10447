"""Tells a wrong time zone, a wrong clock, slow delivery and a replay apart, and names the cure."""

import json
import math

import numpy as np

from stream_app.check.finding import Status
from stream_app.check.sample import SensorSample
from stream_app.read.reader import Reader
from stream_app.settings import Settings
from stream_app.settings.inputs import SensorSettings
from stream_app.times import duration_text

HOUR_S = 3600
TIMEZONE_SLACK_S = 150
CLOCK_SLACK_S = 30
# A populous zone for each usual offset, winter or summer.
TIMEZONES = """
    UTC Europe/Berlin Europe/London Europe/Athens Europe/Moscow America/New_York America/Chicago
    America/Denver America/Los_Angeles America/Anchorage America/Halifax America/Sao_Paulo America/St_Johns
    Pacific/Honolulu Asia/Tehran Asia/Dubai Asia/Karachi Asia/Kolkata Asia/Kathmandu Asia/Dhaka Asia/Bangkok
    Asia/Shanghai Asia/Tokyo Australia/Adelaide Australia/Brisbane Australia/Sydney Pacific/Auckland
""".split()  # noqa: SIM905


def _is_history(sensor: SensorSample) -> bool:
    """Whether hours of events arrived together, or are older than a time zone could explain."""
    soonest, slowest = np.quantile(sensor.delays, [0.02, 0.9])
    if np.ptp(sensor.arrivals) > TIMEZONE_SLACK_S > slowest - soonest:
        return False  # they come at the pace of the clock
    return bool(soonest > 26 * HOUR_S or (slowest > HOUR_S and slowest - soonest > HOUR_S))


def is_replay(latest: list[SensorSample], earlier: list[SensorSample]) -> bool:
    """Whether some sensor's events are history, or have gained over an hour within minutes."""
    before = {(sensor.topic, sensor.name): np.median(sensor.delays) for sensor in earlier}
    return any(
        _is_history(sensor)
        or before.get((sensor.topic, sensor.name), -math.inf) > np.median(sensor.delays) + HOUR_S
        for sensor in latest
    )


def judge_timing(sensor: SensorSample, settings: Settings, during_replay: bool) -> tuple[Status, str]:
    """How the sensor's delay stands to the grace, and what to change."""
    soonest, usual, slowest = np.quantile(sensor.delays, [0.02, 0.5, 0.98]).tolist()
    if soonest >= -CLOCK_SLACK_S and slowest <= settings.grace_s:
        return "ok", f"delay {duration_text(max(0, usual))}"
    hurried = np.ptp(sensor.times) > 10 * np.ptp(sensor.arrivals) + settings.grace_s
    if _is_history(sensor) or (during_replay and hurried and soonest > 0):
        return "warning", (
            f"{duration_text(usual)} old on arrival. That is fine for a replay; but beside live sensors these "
            "events are late, and the sensor's clock or backlog needs a look."
        )
    off = f"dated {duration_text(usual)} ahead" if usual < 0 else f"delay {duration_text(usual)}"
    if timezone := _fitting_timezone(sensor, settings, soonest):
        key = f"timezone under [sensors.{json.dumps(sensor.name)}]" if sensor.name else "timezone"
        return "FAILED", f'{off}: it writes local time. Set {key} to its zone, such as "{timezone}".'
    if soonest < -CLOCK_SLACK_S:
        return "FAILED", f"dated up to {duration_text(soonest)} ahead. Correct the sensor's clock."
    if soonest > HOUR_S / 2 and slowest - soonest < TIMEZONE_SLACK_S:
        return "FAILED", f"{off}, and so steady that the sensor's clock must be slow. Correct it."
    grace = duration_text(math.ceil(slowest * 1.2 / 60) * 60)
    return "FAILED", (
        f"{off}, up to {duration_text(slowest)}, which is more than the grace of {duration_text(settings.grace_s)}. "
        f'Set grace = "{grace}", unless this is a replay or the sensor\'s clock is slow.'
    )


def _fitting_timezone(sensor: SensorSample, settings: Settings, soonest: float) -> str | None:
    """A zone in which the sensor's events would be on time, if its lines leave the zone open."""
    if abs(soonest) < 900 - TIMEZONE_SLACK_S:
        return None
    promptest = int(np.argmin(np.abs(sensor.delays - soonest)))
    arrival = float(sensor.arrivals[promptest])
    for name in TIMEZONES:
        sensors = {key: SensorSettings(timezone=name) for key in settings.sensors}
        reader = Reader(settings.model_copy(update={"timezone": name, "sensors": sensors}))
        times = reader.read([sensor.lines[promptest]], arrival).events.time
        if len(times) and abs(arrival - times[0]) <= TIMEZONE_SLACK_S:
            return name
    return None
