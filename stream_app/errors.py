"""The error that a user can put right."""


class UserError(Exception):
    """A mistake in input or set-up, whose message names the cause and the fix."""
