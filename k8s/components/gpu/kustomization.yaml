# Trains topics on an NVIDIA GPU, with the image from `docker build --target gpu`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - path: topic-model.yaml
