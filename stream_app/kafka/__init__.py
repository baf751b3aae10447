"""Talking to Kafka: connections, topics, and the commands that read or write them."""
