"""The Faust shell around the core: a fold agent, a forecast agent and the table between restarts."""
