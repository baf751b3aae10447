import hashlib

import jgo.maven
import pytest

from stream_app.errors import UserError
from stream_app.local import downloads


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """One pinned jar, and a stand-in for its download whose `answer` a test can change."""

    class Repository:
        answer = b"classes"

    def resolve(artifact):
        if isinstance(Repository.answer, Exception):
            raise Repository.answer
        path = artifact.context.repo_cache / artifact.filename
        path.write_bytes(Repository.answer)
        return path

    (tmp_path / "jars.txt").write_text(f"org.example:one:1.0 {hashlib.sha256(b'classes').hexdigest()}\n")
    monkeypatch.setattr(downloads, "JAR_LIST", tmp_path / "jars.txt")
    monkeypatch.setattr(jgo.maven.Artifact, "resolve", resolve)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return Repository


def test_a_cached_jar_needs_no_network_until_it_is_damaged(repository):
    [jar] = downloads.kafka_jars()
    repository.answer = ConnectionError()
    assert downloads.kafka_jars() == [jar]
    jar.write_bytes(b"clas")
    with pytest.raises(UserError, match="needs the network"):
        downloads.kafka_jars()
    repository.answer = b"classes"
    assert downloads.kafka_jars()[0].read_bytes() == b"classes"


def test_a_download_with_the_wrong_checksum_is_not_kept(repository):
    repository.answer = b"something else"
    with pytest.raises(UserError, match="wrong checksum"):
        downloads.kafka_jars()
    assert list((downloads.cache_dir() / "jars").iterdir()) == []
