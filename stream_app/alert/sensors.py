"""Sensor health: steady sensors that have stopped, and clocks that are wrong."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import Struct

from stream_app.alert.incident import Finding, Incident, Reporter
from stream_app.alert.maintenance import Muted
from stream_app.alert.rhythm import Rhythm
from stream_app.alert.window import Window
from stream_app.fold.totals import OTHER_SENSORS, SENSOR_LIMIT, UNNAMED_SENSOR, SensorTotals
from stream_app.records import AlertRecord, Search
from stream_app.settings import Settings
from stream_app.times import DAY_S, duration_text, iso

RETIRE_AFTER_S = 30 * DAY_S
# The state of all sensors is one Kafka record.
_NAME_BYTES_LIMIT = 100_000
_SILENT_AFTER_S = 120
_USUAL_GAPS_TO_SILENCE = 1.5
_FULL_FLOW_EVENTS = 50
_FULL_FLOW_SHARE = 0.4
_PATIENCE_AFTER_DWINDLING = 8
_WRONG_SHARE = 0.2
_WRONG_EVENTS = 20
_WRONG_WINDOWS = 2
_TIMEZONE_STEP_S = 1800
_TIMEZONE_SLACK_S = 120


class Sensor(Struct, array_like=True):
    zone: str
    rhythm: Rhythm
    usual_events: float = 0.0
    """In a window in which it is heard."""
    last_events: tuple[int, int] = (0, 0)
    """In the last two such windows."""
    excused_until: int = 0
    """The last window in which its zone was under maintenance."""
    mistimed: int = 0
    """How many of its windows in a row had many late or early events."""
    silent: Incident | None = None
    clock: Incident | None = None


class SensorHealth(Struct):
    """Every sensor of the deployment, by name."""

    window: int
    sensors: dict[str, Sensor] = {}

    def watch(
        self, settings: Settings, window: Window, heard: Mapping[str, SensorTotals], muted: Muted
    ) -> list[AlertRecord]:
        self.window = window.number
        if newcomers := heard.keys() - self.sensors.keys() - {OTHER_SENSORS}:
            self._adopt(sorted(newcomers), heard, window)
        records = []
        for name, sensor in list(self.sensors.items()):
            if muted.covers(sensor.zone):
                sensor.excused_until = window.number
            if name in heard:
                records += _heard(name, sensor, heard[name], settings, window)
            elif sensor.rhythm.silence(window) > window.count(RETIRE_AFTER_S):
                records += _retire(name, self.sensors.pop(name), settings, window)
            elif _is_silent(sensor, settings, window):
                records += _silent(name, sensor, settings, window)
        return records

    def _adopt(self, names: list[str], heard: Mapping[str, SensorTotals], window: Window) -> None:
        everyone = [*self.sensors, *names]
        if len(everyone) > SENSOR_LIMIT or _size(everyone) > _NAME_BYTES_LIMIT:
            # Names that come and go must not crowd out the sensors that are worth watching.
            self.sensors = {
                name: sensor
                for name, sensor in self.sensors.items()
                if name in heard or sensor.rhythm.steady or sensor.clock
            }
        room = _NAME_BYTES_LIMIT - _size(self.sensors)
        for name in names[: SENSOR_LIMIT - len(self.sensors)]:
            room -= _size([name])
            if room >= 0:
                self.sensors[name] = Sensor(heard[name].zone, Rhythm(window.number - 1, windows=0))


def _size(names: Iterable[str]) -> int:
    return len("".join(names).encode(errors="replace"))


def _is_silent(sensor: Sensor, settings: Settings, window: Window) -> bool:
    rhythm = sensor.rhythm
    needed = window.count(_SILENT_AFTER_S, settings.alerts.silent_after)
    # A failure cuts a sensor off in full flow. One that dwindled first has more likely run out of events.
    if max(sensor.last_events) < min(_FULL_FLOW_EVENTS, _FULL_FLOW_SHARE * sensor.usual_events):
        needed *= _PATIENCE_AFTER_DWINDLING
    return (
        rhythm.steady
        and window.number - max(rhythm.last_heard, sensor.excused_until) >= needed
        and rhythm.silence(window) >= needed + _USUAL_GAPS_TO_SILENCE * rhythm.usual_gap(window)
    )


def _silent(name: str, sensor: Sensor, settings: Settings, window: Window) -> list[AlertRecord]:
    reporter = Reporter(settings.name, sensor.zone, window, name)
    silence_s = sensor.rhythm.silence(window) * window.length_s
    summary = (
        f"Sensor {name}, normally steady, has sent nothing for {duration_text(silence_s)}. "
        "Check the sensor and its shipper."
    )
    sensor.silent = reporter.report(sensor.silent, Finding("sensor_silent", "medium", summary))
    last_events = Search(iso(window.start_s - silence_s), window.end, _by(name))
    return reporter.explain(events=0, usual_events=round(sensor.usual_events, 1), search=last_events)


def _heard(
    name: str, sensor: Sensor, totals: SensorTotals, settings: Settings, window: Window
) -> list[AlertRecord]:
    silence = sensor.rhythm.silence(window) - 1
    sensor.rhythm.hear(window, excused=sensor.excused_until >= window.number - 1)
    sensor.usual_events += (totals.events - sensor.usual_events) / sensor.rhythm.windows
    sensor.last_events = (sensor.last_events[1], totals.events)
    if not (sensor.silent or sensor.clock or sensor.mistimed or totals.late or totals.ahead):
        sensor.zone = totals.zone
        return []
    reporter = Reporter(settings.name, sensor.zone, window, name)
    if sensor.silent:
        silence_text = duration_text(silence * window.length_s)
        reporter.resolve(sensor.silent, f"Sensor {name} is reporting again after {silence_text}.")
        sensor.silent = None
    if sensor.excused_until != window.number:
        _watch_clock(name, sensor, totals, settings, window, reporter)
    return reporter.explain(events=totals.events, search=Search(window.start, window.end, _by(name)))


def _watch_clock(
    name: str, sensor: Sensor, totals: SensorTotals, settings: Settings, window: Window, reporter: Reporter
) -> None:
    wrong = totals.late + totals.ahead
    sensor.mistimed = sensor.mistimed + 1 if wrong > _WRONG_SHARE * (totals.events + totals.late) else 0
    beyond_doubt = wrong >= max(_WRONG_EVENTS, totals.events)
    if sensor.mistimed >= (1 if sensor.clock or beyond_doubt else _WRONG_WINDOWS):
        timezone = _likely_timezone(name, totals.clock_offset_s, settings, window)
        summary = _clock_summary(name, totals, timezone)
        sensor.clock = reporter.report(sensor.clock, Finding("sensor_clock", "medium", summary))
        for record in reporter.records:
            if record.kind == "sensor_clock":
                record.clock_offset_s, record.likely_timezone = totals.clock_offset_s, timezone
    elif sensor.clock:
        sensor.clock.calm += 1
        if sensor.clock.calm >= settings.alerts.resolve_after:
            reporter.resolve(sensor.clock, f"Events from sensor {name} are on time again.")
            sensor.clock = None


def _likely_timezone(name: str, offset_s: int, settings: Settings, window: Window) -> str | None:
    """The zone in which the sensor would be on time, if it is off by whole half hours."""
    shift_s = round(offset_s / _TIMEZONE_STEP_S) * _TIMEZONE_STEP_S
    if not shift_s or abs(offset_s - shift_s) > _TIMEZONE_SLACK_S:
        return None
    own = next((s.timezone for key, s in settings.sensors.items() if key.lower() == name.lower()), None)
    assumed = datetime.fromtimestamp(window.start_s, ZoneInfo(own or settings.timezone)).utcoffset()
    minutes = round(((assumed.total_seconds() if assumed else 0) + shift_s) / 60)
    if not -12 * 60 <= minutes <= 14 * 60:
        return None
    return f"UTC{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def _clock_summary(name: str, totals: SensorTotals, timezone: str | None) -> str:
    offset = duration_text(totals.clock_offset_s)
    if totals.clock_offset_s > 0:
        fault, fix = f"are dated {offset} in the future", "Check its clock."
    else:
        fault, fix = f"arrive {offset} late and are not counted", "Check its clock, or raise grace."
    if timezone:
        fix = f"It probably writes local time at {timezone}: set its timezone under [sensors], by name."
    return f"Events from sensor {name} {fault}. {fix}"


def _retire(name: str, sensor: Sensor, settings: Settings, window: Window) -> list[AlertRecord]:
    reporter = Reporter(settings.name, sensor.zone, window, name)
    summary = f"Sensor {name} has sent nothing for {duration_text(RETIRE_AFTER_S)}, and is no longer watched."
    for incident in filter(None, (sensor.silent, sensor.clock)):
        reporter.resolve(incident, summary)
    return reporter.records


def _by(sensor: str) -> dict[str, list[str]]:
    return {} if sensor == UNNAMED_SENSOR else {"sensor": [sensor]}
