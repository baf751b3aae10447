"""What tests of several packages share."""

from tests.support.deployment import SITCAST, Deployment
from tests.support.waiting import wait_until

__all__ = ["SITCAST", "Deployment", "wait_until"]
