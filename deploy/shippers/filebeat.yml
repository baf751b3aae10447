# Change the broker and the listening address.
filebeat.inputs:
  - type: filestream
    id: suricata
    paths: [/var/log/suricata/eve.json]
    include_lines: ['"event_type":"(alert|drop)"']
    fields: { topic: ids }
  - type: udp
    host: 127.0.0.1:5514
    fields: { topic: firewall }

output.kafka:
  hosts: [localhost:9092]
  topic: "%{[fields.topic]}"
  required_acks: -1
  compression: lz4
  codec.format.string: "%{[message]}"
