"""The simulated network: its zones, sensors and IDS rules. Outside addresses are documentation ones."""

from collections.abc import Callable
from typing import NamedTuple

from stream_app.simulate import vendors
from stream_app.simulate.vendors import Packet, Rule


class Sensor(NamedTuple):
    name: str
    topic: str
    write: Callable[[str, Packet], str]


class Site(NamedTuple):
    zone: str
    prefix: str
    firewall: Sensor
    ids: Sensor
    busiest_hour: float
    """In UTC."""
    swing: float
    """How far the daily cycle moves its traffic, from 0 to 1."""

    @property
    def hosts(self) -> list[str]:
        return [f"{self.prefix}.{host}" for host in range(10, 22)]


_SURICATA = Sensor("ids-core", "ids", vendors.suricata)
_SNORT = Sensor("ids-office", "ids", vendors.snort)
SITES = (
    Site("dmz", "10.0.1", Sensor("fw-edge", "firewall", vendors.ufw), _SURICATA, 16, 0.5),
    Site("servers", "10.0.2", Sensor("fw-core", "firewall", vendors.cisco_asa), _SURICATA, 11, 0.4),
    Site("office", "10.0.3", Sensor("fw-office", "firewall", vendors.fortigate), _SNORT, 13, 0.7),
)
ZONES = {site.zone: {"networks": [f"{site.prefix}.0/24"]} for site in SITES}
"""The `zones` of matching settings."""
SETTINGS_TOML = "\n".join(f'[zones.{site.zone}]\nnetworks = ["{site.prefix}.0/24"]\n' for site in SITES)

VISITORS = [f"198.51.100.{host}" for host in range(1, 255)]
SCANNERS = [f"192.0.2.{host}" for host in range(1, 255)]
ATTACKERS = [f"203.0.113.{host}" for host in range(1, 255)]
OPEN_PORTS = [443, 443, 443, 80, 25]
PROBED_PORTS = [22, 22, 22, 23, 23, 445, 445, 1433, 3306, 3389, 3389, 5900, 6379, 8080, 8443, 9200]

_WEB_ATTACK = "Web Application Attack"
_ADMIN_GAIN = "Attempted Administrator Privilege Gain"
NOISE = [
    Rule(1000001, "INFO Outdated TLS version offered", "Misc activity", 3, 443),
    Rule(1000002, "INFO Command-line HTTP client", "Not Suspicious Traffic", 3, 80),
    Rule(1000003, "PROTOCOL Malformed HTTP header", "Generic Protocol Command Decode", 3, 80),
    Rule(1000004, "SCAN Internet-wide survey probe", "Detection of a Network Scan", 3, 443),
]
PROBES = [
    Rule(1000101, "SCAN Repeated SSH connections", "Attempted Information Leak", 2, 22),
    Rule(1000102, "SCAN Database port probed", "Potentially Bad Traffic", 2, 3306),
    Rule(1000103, "WEB Request for a hidden settings file", "Attempted Information Leak", 2, 443),
]
EXPLOITS = [
    Rule(1000201, "WEB SQL injection in a query string", _WEB_ATTACK, 1, 443),
    Rule(1000202, "WEB Path traversal to a system file", _WEB_ATTACK, 1, 443),
    Rule(1000203, "EXPLOIT Command injection in a header", _ADMIN_GAIN, 1, 8080),
]
WORM = [
    Rule(1000301, "EXPLOIT SMB remote code execution", _ADMIN_GAIN, 1, 445),
    Rule(1000302, "MALWARE Service installed over SMB", "A Network Trojan was detected", 1, 445),
]
