# The gateway and five services, on servers of your own. An overlay names the image and the servers; the Secret
# `peerlode` is yours to create. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: peerlode

resources:
  - namespace.yaml
  - migrate.yaml
  - admin.yaml
  - gateway.yaml
  - extractor.yaml
  - disambiguator.yaml
  - topic-model.yaml
  - wiki-mapper.yaml
  - search.yaml
  - calls.yaml
  - surroundings.yaml

configMapGenerator:
  - name: peerlode
    literals:
      - PEERLODE_HOST=0.0.0.0
      - PEERLODE_METRICS_PORT=9090
      - PEERLODE_THREADS=4 # by default it would be all of the node's cores

patches:
  - path: patches/pod.yaml
    target: {kind: Deployment|Job}
  - path: patches/kafka.yaml
    target: {kind: Deployment|Job, name: migrate|admin|extractor|disambiguator|topic-model|wiki-mapper|search}
  - path: patches/deployment.yaml
    target: {kind: Deployment, name: gateway|extractor|disambiguator|topic-model|wiki-mapper|search}
  - path: patches/service.yaml
    target: {kind: Deployment, name: extractor|disambiguator|topic-model|wiki-mapper|search}
