"""The scripts and styles of both pages, and the policy that lets nothing else run."""

import base64
import hashlib
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

STATIC = Path(__file__).parent / "static"
IMPORT = re.compile(r'^import [^;]* from "(.+)";\n', re.MULTILINE)


@cache
def chart_library() -> str:
    """plotly.js from the installed package, which is not imported because that is slow."""
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text(encoding="utf-8")


def script_of(page: str) -> str:
    """A page's modules as one, since a lone file cannot import. Their top-level names must differ."""
    sources: dict[Path, str] = {}

    def include(path: Path) -> None:
        if path not in sources:
            source = path.read_text(encoding="utf-8")
            for imported in IMPORT.findall(source):
                include((path.parent / imported).resolve())
            sources[path] = IMPORT.sub("", source)

    include(STATIC / page / "main.js")
    return "\n".join(sources.values())


def style_of(page: str) -> str:
    """The shared styles, then the page's own."""
    return "\n".join((STATIC / part / "style.css").read_text(encoding="utf-8") for part in ("shared", page))


def markup_of(page: str) -> str:
    """The page's HTML."""
    return (STATIC / page / "index.html").read_text(encoding="utf-8")


def digest_source(text: str) -> str:
    """How a Content-Security-Policy names one inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def security_policy(scripts: str, styles: str) -> str:
    """A Content-Security-Policy that allows these sources and nothing else."""
    # plotly.js adds two style elements: an empty one that it fills rule by rule, and one for maps.
    own = ["", *re.findall(r"textContent=`(\.maplibregl-map[^`]*)`", chart_library())]
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles} {' '.join(map(digest_source, own))}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
