"""Fetches Kafka's jars, and Java where the machine has none, once into the user's cache."""

import asyncio
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from stream_app.errors import UserError

JAR_LIST = Path(__file__).with_name("jars.txt")
OLDEST_JAVA = 17
JAVA_PACKAGE = "openjdk 21.*"


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sitcast"


def kafka_jars() -> list[Path]:
    """The broker's class path, each jar checked against its pinned checksum."""
    pins = dict(line.split() for line in JAR_LIST.read_text().splitlines() if not line.startswith("#"))
    with _locked("jars") as folder:
        jars = {name: folder / f"{name.replace(':', '-')}.jar" for name in pins}
        if missing := [name for name, jar in jars.items() if _checksum(jar) != pins[name]]:
            with ThreadPoolExecutor(4) as pool:
                done = pool.map(lambda name: _download(name, pins[name], jars[name]), missing)
                _show_progress("Downloading Apache Kafka (45 MB, once)", done, len(missing))
    return list(jars.values())


def find_java() -> Path:
    """The machine's Java if it is recent enough, else conda-forge's."""
    home = os.environ.get("JAVA_HOME")
    for found in (home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")):
        if found and _java_version(found) >= OLDEST_JAVA:
            return Path(found)
    with _locked("java") as prefix:
        complete = prefix / "complete"
        if not complete.exists():
            click.echo(f"No Java {OLDEST_JAVA} or later found; installing one in {prefix} (once).", err=True)
            _install_java(prefix)
            complete.touch()
    return prefix / "lib" / "jvm" / "bin" / "java"


@contextmanager
def _locked(name: str) -> Iterator[Path]:
    """A folder of the cache, in which no other process is working."""
    folder = cache_dir() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = folder.with_suffix(".lock").open("w")
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}. Set XDG_CACHE_HOME.") from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def _checksum(jar: Path) -> str | None:
    return hashlib.sha256(jar.read_bytes()).hexdigest() if jar.exists() else None


def _show_progress(label: str, steps: Iterator[None], count: int) -> None:
    with click.progressbar(steps, count, label, file=click.get_text_stream("stderr")) as bar:
        list(bar)


def _download(coordinates: str, checksum: str, jar: Path) -> None:
    from jgo.maven import MavenContext

    group, artifact, version = coordinates.split(":")
    with TemporaryDirectory(dir=jar.parent) as scratch:
        maven = MavenContext(repo_cache=Path(scratch), timeout=60)
        try:
            fetched = maven.project(group, artifact).at_version(version).artifact().resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise UserError(
                f"Cannot download {coordinates} from Maven Central ({type(error).__name__}). The first start "
                "needs the network; behind a proxy, set HTTPS_PROXY."
            ) from None
        if _checksum(fetched) != checksum:
            raise UserError(f"The download of {coordinates} has the wrong checksum, so it was discarded.")
        fetched.replace(jar)


def _java_version(java: str) -> int:
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    found = re.search(r'version "(\d+)', banner)
    return int(found[1]) if found else 0


def _install_java(prefix: Path) -> None:
    import rattler

    async def install() -> None:
        system = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], [JAVA_PACKAGE], virtual_packages=system)
        await rattler.install(packages, prefix, show_progress=True)

    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no other base
        raise UserError(
            f"Cannot install Java from conda-forge: {error}\nCheck the network, or install Java "
            f"{OLDEST_JAVA} or later yourself."
        ) from None
