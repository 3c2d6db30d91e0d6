# One PostgreSQL, Kafka and Elasticsearch, without TLS, replicas or backups: for a trial, not for production.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - postgres.yaml
  - kafka.yaml
  - elasticsearch.yaml

configMapGenerator:
  - name: kafka
    envs: [kafka.env]
  - name: elasticsearch
    envs: [elasticsearch.env]
  - name: peerlode
    behavior: merge
    literals:
      - PEERLODE_KAFKA_SERVERS=kafka:9092
      - PEERLODE_ELASTICSEARCH_URL=http://elasticsearch:9200
      - PEERLODE_ELASTICSEARCH_USERNAME=elastic

patches:
  - path: pod.yaml
    target: {kind: StatefulSet}
