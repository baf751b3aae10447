# Kafka, workers, the forwarder, the dashboard and simulated sensors.
#
#   docker compose up --build --detach --scale worker=3
#   docker compose exec dashboard cat /tmp/token     the password of http://127.0.0.1:8066, with any user name
#
# To feed it your own logs at 127.0.0.1:9092 instead, add --scale simulator=0.
name: sitcast

x-sitcast: &sitcast
  build:
    context: .
    dockerfile: deploy/Dockerfile
  environment:
    SITCAST_CONFIG: /etc/sitcast/sitcast.toml
  volumes:
    - ./deploy/compose/sitcast.toml:/etc/sitcast/sitcast.toml:ro
  depends_on:
    kafka:
      condition: service_healthy
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s
    restart: unless-stopped

  worker:
    <<: *sitcast
    command: [worker]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:6066/live')"]
      interval: 15s
      timeout: 10s
      start_period: 90s

  forward:
    <<: *sitcast
    command: [forward]

  dashboard:
    <<: *sitcast
    # Other containers can reach it, so it needs a token, which is made afresh at each start.
    entrypoint: [sh, -ec]
    command:
      - python -c 'import secrets; print(secrets.token_hex(24))' > /tmp/token; exec sitcast dashboard
    ports: ["127.0.0.1:8066:8066"]

  simulator:
    <<: *sitcast
    entrypoint: [python, -m, stream_app.local.player]
    command: []

volumes:
  kafka:
