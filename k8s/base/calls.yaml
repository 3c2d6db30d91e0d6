# Who may call whom. A call needs both ends' leave: any of our pods may try a gRPC port, and each service names its callers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: calls
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode}
  policyTypes: [Ingress, Egress] # whatever no policy allows is refused
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: peerlode}}
      ports: [{port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-extractor
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: extractor}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, extractor]}
      ports: [{port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-disambiguator
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: disambiguator}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, extractor, topic-model, wiki-mapper, search]}
      ports: [{port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-topic-model
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: topic-model}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, extractor, search]}
      ports: [{port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-wiki-mapper
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: wiki-mapper}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, extractor, search]}
      ports: [{port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-search
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: search}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/component, operator: In, values: [gateway, extractor, search]}
      ports: [{port: 9000}]
