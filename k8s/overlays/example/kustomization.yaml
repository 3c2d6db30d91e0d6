# A start for your own overlay: your registry, your servers with TLS from a private CA, a GPU and a nightly refresh.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: peerlode

resources:
  - ../../base
  - oidc.yaml

components:
  - ../../components/gpu
  - ../../components/refresh

images:
  - {name: peerlode, newName: registry.example.org/peerlode, newTag: 0.1.0}
  - {name: peerlode-gpu, newName: registry.example.org/peerlode-gpu, newTag: 0.1.0}

configMapGenerator:
  - name: peerlode
    behavior: merge
    literals:
      - PEERLODE_CONTACT=library@example.org
      - PEERLODE_KAFKA_SERVERS=kafka-1.example.org:9093,kafka-2.example.org:9093
      - PEERLODE_KAFKA_USERNAME=peerlode
      - PEERLODE_KAFKA_CA_FILE=/ca/ca.pem # from the ConfigMap peerlode-ca
      - PEERLODE_ELASTICSEARCH_URL=https://elasticsearch.example.org:9200
      - PEERLODE_ELASTICSEARCH_USERNAME=peerlode
      - PEERLODE_ELASTICSEARCH_CA_FILE=/ca/ca.pem
      - PEERLODE_OIDC_ISSUER=https://login.example.org
      - PEERLODE_OIDC_AUDIENCE=peerlode
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://collector.monitoring:4318
