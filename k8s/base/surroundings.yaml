# What may reach peerlode, and what it may reach. Your servers could be anywhere, so only their ports are named.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: api
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [gateway]}
  ingress:
    - ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
      ports: [{port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: traces
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
      ports: [{port: 4318}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dns
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}] # to anywhere, because a node's own cache has no labels
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [migrate, admin, gateway, extractor, disambiguator, topic-model, wiki-mapper, search]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-kafka
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [migrate, admin, extractor, disambiguator, topic-model, wiki-mapper, search]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 9092, endPort: 9096}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-elasticsearch
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [search]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 9200}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-internet
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [extractor, wiki-mapper]}
  policyTypes: [Egress]
  egress:
    - to: # public addresses only, because the extractor follows links that strangers wrote
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
      ports: [{port: 80}, {port: 443}]
