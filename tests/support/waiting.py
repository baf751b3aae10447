import socket
import time


def wait_until(condition, timeout_s=90, what=None):
    """Poll `condition` and return its first true result. `what` names it, or is called to, on failure."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > deadline:
            detail = what() if callable(what) else what or condition.__qualname__
            raise AssertionError(f"Still waiting after {timeout_s} s for: {detail}")
        time.sleep(0.1)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
