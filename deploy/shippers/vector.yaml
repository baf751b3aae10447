# Change the broker and the listening address.
sources:
  eve:
    type: file
    include: [/var/log/suricata/eve.json]
  appliances:
    type: socket # not `syslog`, which would take the line apart
    mode: udp
    address: 127.0.0.1:5514

transforms:
  detections:
    type: filter
    inputs: [eve]
    condition: match(string!(.message), r'"event_type":"(alert|drop)"')

sinks:
  ids: &kafka
    type: kafka
    inputs: [detections]
    topic: ids
    bootstrap_servers: localhost:9092
    encoding: { codec: text }
    compression: lz4
    buffer: { type: disk, max_size: 1073741824 }
  firewall:
    <<: *kafka
    inputs: [appliances]
    topic: firewall
