"""A second shell around the production core, which replays history and scores the result."""
