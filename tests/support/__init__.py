"""What tests of several packages share."""

from tests.support.deployment import SITCAST, Deployment
from tests.support.waiting import listens, wait_until

__all__ = ["SITCAST", "Deployment", "listens", "wait_until"]
