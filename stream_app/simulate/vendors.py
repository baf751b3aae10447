"""Writes one simulated event as its vendor would."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple


class Rule(NamedTuple):
    """An IDS rule. Priority 1 is the gravest."""

    id: int
    message: str
    category: str
    priority: int
    port: int


class Packet(NamedTuple):
    time: float
    source: str
    source_port: int
    target: str
    port: int
    allowed: bool
    rule: Rule | None


@lru_cache(maxsize=8)
def _minute(minute: int, layout: str) -> str:
    return datetime.fromtimestamp(minute * 60, UTC).strftime(layout)


def _stamp(time: float, layout: str = "%Y-%m-%dT%H:%M") -> str:
    """The time to the microsecond."""
    return f"{_minute(int(time // 60), layout)}:{int(time % 60):02}.{int(time % 1 * 1e6):06}"


def ufw(sensor: str, p: Packet) -> str:
    return (
        f"{_stamp(p.time)}+00:00 {sensor} kernel: [UFW {'ALLOW' if p.allowed else 'BLOCK'}] IN=eth0 OUT=eth1 "
        f"MAC=00:00:5e:00:53:01:00:00:5e:00:53:02:08:00 SRC={p.source} DST={p.target} LEN=60 TOS=0x00 "
        f"PREC=0x00 TTL=52 ID={p.source_port // 2} DF PROTO=TCP SPT={p.source_port} DPT={p.port} "
        "WINDOW=64240 RES=0x00 SYN URGP=0"
    )


def fortigate(sensor: str, p: Packet) -> str:
    action, policy = ("accept", 4) if p.allowed else ("deny", 0)
    return (
        f'<189>{_stamp(p.time, "date=%Y-%m-%d time=%H:%M")[:-7]} devname="{sensor}" devid="FGVM00000000001" '
        f'eventtime={int(p.time * 1e6)}000 tz="+0000" logid="0000000013" type="traffic" subtype="forward" '
        f'level="notice" vd="root" srcip={p.source} srcport={p.source_port} srcintf="port1" dstip={p.target} '
        f'dstport={p.port} dstintf="port2" proto=6 action="{action}" policyid={policy} policytype="policy" '
        "duration=0 sentbyte=0 rcvdbyte=0"
    )


def cisco_asa(sensor: str, p: Packet) -> str:
    stamp = f"{_stamp(p.time)[:-7]}Z {sensor}"
    source, target = f"{p.source}/{p.source_port}", f"{p.target}/{p.port}"
    if p.allowed:
        return (
            f"<166>{stamp} : %ASA-6-302013: Built inbound TCP connection {int(p.time * 1e3) % 10**8} "
            f"for outside:{source} ({source}) to inside:{target} ({target})"
        )
    return (
        f"<164>{stamp} : %ASA-4-106023: Deny tcp src outside:{source} dst inside:{target} "
        'by access-group "outside_in" [0x0, 0x0]'
    )


def suricata(sensor: str, p: Packet) -> str:
    assert p.rule
    return (
        f'{{"timestamp":"{_stamp(p.time)}+0000","flow_id":{int(p.time * 1e6)},"in_iface":"eth0",'
        f'"event_type":"alert","src_ip":"{p.source}","src_port":{p.source_port},"dest_ip":"{p.target}",'
        f'"dest_port":{p.port},"proto":"TCP","alert":{{"action":"{"allowed" if p.allowed else "blocked"}",'
        f'"gid":1,"signature_id":{p.rule.id},"rev":1,"signature":"{p.rule.message}",'
        f'"category":"{p.rule.category}","severity":{p.rule.priority}}},"host":"{sensor}"}}'
    )


def snort(sensor: str, p: Packet) -> str:
    assert p.rule
    return (
        f"{_stamp(p.time)}+00:00 {sensor} snort[812]: [1:{p.rule.id}:1] {p.rule.message} "
        f"[Classification: {p.rule.category}] [Priority: {p.rule.priority}] "
        f"{{TCP}} {p.source}:{p.source_port} -> {p.target}:{p.port}"
    )
