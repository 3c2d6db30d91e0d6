# Everything in one namespace, with the secrets from scripts/make_secrets.sh.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: peerlode

resources:
  - ../../base

components:
  - ../../components/trial-stores

images:
  - {name: peerlode, newTag: 0.1.0} # loaded into the nodes; or add a newName, to pull it from your registry
