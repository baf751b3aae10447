"""The live dashboard, the backtest's report, and the drawing code that they share."""
