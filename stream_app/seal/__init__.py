"""The protocol that closes windows across partitions and survives crashes, with no Kafka and no clock.

`source` cuts a source partition into reports, `closer` turns reports into closed windows, and `shard`
forecasts those and decides what to checkpoint. docs/guarantees.md gives the reasoning.
"""
