import pytest
from pydantic import ValidationError

from stream_app.errors import UserError
from stream_app.settings import Settings


def password(value):
    return Settings(kafka={"username": "sitcast", "password": value}).kafka.password


@pytest.mark.parametrize("saved", [b"s3 cret", b"s3 cret\n", b"\xef\xbb\xbfs3 cret\r\n"])
def test_a_secret_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "secret").write_bytes(saved)
    assert password({"file": str(tmp_path / "secret")}).get_secret_value() == "s3 cret"


def test_a_secret_can_come_from_any_variable(monkeypatch):
    monkeypatch.setenv("BROKER_PASSWORD", "s3cret")
    assert password({"env": "BROKER_PASSWORD"}).get_secret_value() == "s3cret"


@pytest.mark.parametrize("source", [{"file": "no/such/file"}, {"env": "NO_SUCH_VARIABLE"}])
def test_an_absent_secret_stops_only_its_user(source):
    secret = password(source)
    with pytest.raises(UserError, match=next(iter(source.values()))):
        secret.get_secret_value()


def test_secrets_show_in_neither_settings_nor_errors():
    assert "s3cret" not in repr(Settings(kafka={"username": "sitcast", "password": "s3cret"}))
    for kafka in ({"password": "s3cret"}, {"password": ["s3cret"]}, {"brokers": "kafka://me:s3cret@host"}):
        with pytest.raises(ValidationError) as refusal:
            Settings(kafka=kafka)
        assert "s3cret" not in str(refusal.value)
