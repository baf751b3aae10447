"""Print each zone's situation and next forecast: python subscriber.py localhost:9092 sitcast.forecasts"""

import asyncio
import json
import sys

from aiokafka import AIOKafkaConsumer


async def subscribe(broker: str, topic: str) -> None:
    async with AIOKafkaConsumer(topic, bootstrap_servers=broker, auto_offset_reset="earliest") as consumer:
        async for message in consumer:
            record = json.loads(message.value)
            ahead = record["forecast"][0]
            print(record["id"], record["situation"], f"next {ahead['p10']} to {ahead['p90']}", flush=True)


asyncio.run(subscribe(*sys.argv[1:]))
