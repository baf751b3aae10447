import logging

from stream_app.logs import ClientChatter


def test_only_the_kafka_clients_repeats_are_held_back():
    chatter = ClientChatter()

    def shown(name):
        return [chatter.filter(logging.makeLogRecord({"name": name, "msg": "No route"})) for _ in range(2)]

    assert (shown("aiokafka.conn"), shown("stream_app.kafka")) == ([True, False], [True, True])
