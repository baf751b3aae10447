"""The sentences of threat alerts, and the search that finds their events."""

from ipaddress import ip_address

from stream_app.alert.novelty import News
from stream_app.alert.outlook import Outlook
from stream_app.fold.totals import ALL_ZONES, DEFAULT_ZONE
from stream_app.records import Band, Contributor, ForecastRecord
from stream_app.settings import Settings
from stream_app.settings.zones import ZoneSettings
from stream_app.times import duration_text

_WORTH_NAMING = 0.2


def number(value: float) -> str:
    """Short, on whatever scale a series has."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}" if abs(value) < 100 else f"{value:.0f}"


def threshold_sentence(record: ForecastRecord, expected: Band | None) -> str:
    against = f", where about {number(expected.p50)} was expected" if expected else ""
    return (
        f"{record.zone} has reached its threshold of {number(record.threshold)}, "
        f"at {number(record.situation)}{against}."
    )


def forecast_sentence(record: ForecastRecord, outlook: Outlook, window_s: int) -> str:
    return (
        f"{record.zone} is at {number(record.situation)}{' and climbing' if outlook.climbing else ''}, "
        f"with a {min(outlook.probability, 0.99):.0%} chance of reaching its threshold of "
        f"{number(record.threshold)} within {duration_text(len(record.forecast) * window_s)}, "
        f"most likely in about {duration_text(outlook.windows * window_s)}."
    )


def calm_sentence(record: ForecastRecord, calm_s: int, peak: float) -> str:
    return (
        f"{record.zone} has been calm for {duration_text(calm_s)} and is at {number(record.situation)}, "
        f"after a peak of {number(peak)}."
    )


def news_sentence(zone: str, news: News) -> str:
    if news.total == 1:
        return f'{zone} has a signature that is new to it: "{news.signatures[0]}".'
    return f'{zone} has {news.total} signatures that are new to it, such as "{news.signatures[0]}".'


def causes_sentence(record: ForecastRecord) -> str:
    """Names each top contributor that has a sizeable share, or nothing."""
    top = record.contributors
    wordings = (
        ('signature "{}"', top.signatures),
        ("source {}", top.sources),
        ("target {}", top.targets),
        ("port {}", top.ports),
    )
    causes = [
        f"{wording.format(entries[0].value)} ({entries[0].share:.0%})"
        for wording, entries in wordings
        if entries and entries[0].share >= _WORTH_NAMING
    ]
    return f" Led by {', '.join(causes)}." if causes else ""


def zone_filter(record: ForecastRecord, settings: Settings) -> dict[str, list[str]]:
    """Selects a zone's events by what put them there, since few logs name their zone."""
    zone, top = settings.zones.get(record.zone), record.contributors
    if zone and zone.networks:
        outbound = _leader_is_in(zone, top.sources) and not _leader_is_in(zone, top.targets)
        if outbound or not zone.sensors or _leader_is_in(zone, top.targets):
            return {"src_ip" if outbound else "dst_ip": [str(network) for network in zone.networks]}
    if zone and zone.sensors:
        return {"sensor": zone.sensors}
    return {} if record.zone in (DEFAULT_ZONE, ALL_ZONES) else {"zone": [record.zone]}


def causes_filter(record: ForecastRecord) -> dict[str, list[str]]:
    """Selects the events behind most of the value, where a few signatures or sources are."""
    top = record.contributors
    found = {"signature": _majority(top.signatures), "src_ip": _majority(top.sources)}
    return {field: values for field, values in found.items() if values}


def _majority(entries: list[Contributor]) -> list[str]:
    """Two lists that each hold over half of the value must have events in common."""
    leaders = [entry for entry in entries if entry.share >= _WORTH_NAMING / 2]
    return [entry.value for entry in leaders] if sum(entry.share for entry in leaders) > 0.5 else []


def _leader_is_in(zone: ZoneSettings, addresses: list[Contributor]) -> bool:
    try:
        leader = ip_address(addresses[0].value)
    except (IndexError, ValueError):
        return False
    return any(leader in network for network in zone.networks)
