# Fetches what is new for every saved harvest, each night. It needs an API key in the Secret `peerlode-refresh`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - refresh.yaml
