import msgspec
import pytest

from stream_app.errors import UserError
from stream_app.forecast.weights import random_weights, read_weights, write_weights


def test_weights_are_read_as_they_were_written(tmp_path):
    write_weights(random_weights(1), tmp_path / "own")
    assert (
        read_weights(tmp_path / "own").fingerprint()
        == random_weights(1).fingerprint()
        != random_weights(2).fingerprint()
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"time,value\n", "not a weights file"),
        (lambda content: content[:-9], "not a weights file"),
        (lambda content: content[:900] + b"????" + content[904:], "damaged"),
        (lambda content: msgspec.msgpack.encode({"sitcast_weights": 2}), "later Sitcast"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, damage, message):
    path = tmp_path / "own"
    write_weights(random_weights(1), path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=message):
        read_weights(path)


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(UserError, match=r"model\.weights"):
        read_weights(tmp_path / "absent")
