# docker compose up --detach --wait
# docker compose exec gateway cat /secrets/PEERLODE_FIRST_KEY
name: peerlode

x-container: &container
  image: peerlode
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging {driver: local} # which rotates its files

x-process: &process
  <<: *container
  restart: unless-stopped
  stop_grace_period: 30s
  networks: [inside]
  volumes: ["secrets:/secrets:ro", /data, /tmp]
  env_file: [{path: peerlode.env, required: false}] # your own PEERLODE_* and OTEL_* variables
  environment:
    PEERLODE_HOST: 0.0.0.0
    PEERLODE_METRICS_PORT: 9090
    PEERLODE_SECRETS: /secrets
    PEERLODE_KAFKA_SERVERS: kafka:9092
    PEERLODE_ELASTICSEARCH_URL: http://elasticsearch:9200
    PEERLODE_ELASTICSEARCH_USERNAME: elastic
  depends_on:
    migrate: {condition: service_completed_successfully}

x-checks: &checks {interval: 30s, timeout: 10s, start_period: 5m, start_interval: 3s}

x-service: &service
  <<: *process
  healthcheck:
    <<: *checks
    test:
      - CMD
      - python
      - -c
      - |
        import grpc
        from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
        from grpc_health.v1.health_pb2_grpc import HealthStub
        answer = HealthStub(grpc.insecure_channel("127.0.0.1:9000")).Check(HealthCheckRequest(), timeout=5)
        assert answer.status == HealthCheckResponse.SERVING

x-store: &store
  restart: unless-stopped
  stop_grace_period: 60s
  networks: [inside]
  security_opt: ["no-new-privileges:true"]
  logging: *logging
  depends_on:
    secrets: {condition: service_completed_successfully}

services:
  gateway:
    <<: *process
    command: [run, gateway]
    networks: [inside, outside]
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]

  extractor:
    <<: *service
    command: [run, extractor]
    networks: [inside, outside]

  disambiguator:
    <<: *service
    command: [run, disambiguator]

  topic-model:
    <<: *service
    command: [run, topic_model]

  wiki-mapper:
    <<: *service
    command: [run, wiki_mapper]
    networks: [inside, outside]

  search:
    <<: *service
    command: [run, search]

  migrate:
    <<: *process
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      kafka: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}

  secrets:
    <<: *container
    build: .
    pull_policy: build
    entrypoint: [make_secrets.sh, /secrets]
    network_mode: none
    volumes: ["secrets:/secrets"]

  postgres:
    <<: *store
    image: postgres:15-bookworm
    command: [-c, max_connections=400, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: peerlode
      POSTGRES_PASSWORD_FILE: /secrets/POSTGRES_PASSWORD
    volumes: ["secrets:/secrets:ro", "postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, peerlode] # while it sets itself up, it has only a socket

  kafka:
    <<: *store
    image: apache/kafka:4.4.0
    cap_drop: [ALL]
    env_file: [k8s/components/trial-stores/kafka.env]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *checks
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9092"]

  elasticsearch:
    <<: *store
    image: elasticsearch:8.19.21
    cap_drop: [ALL]
    env_file: [k8s/components/trial-stores/elasticsearch.env]
    environment:
      ELASTIC_PASSWORD_FILE: /secrets/PEERLODE_ELASTICSEARCH_PASSWORD
    volumes: ["secrets:/secrets:ro", "elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *checks
      test:
        - CMD-SHELL
        - curl -fsS -u "elastic:$$(cat $$ELASTIC_PASSWORD_FILE)" "127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"

networks:
  inside: {internal: true} # no way out: only the containers that are also on `outside` reach the internet
  outside: {}

volumes:
  secrets: {}
  postgres: {}
  kafka: {}
  elasticsearch: {}
