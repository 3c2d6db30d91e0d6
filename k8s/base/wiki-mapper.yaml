apiVersion: apps/v1
kind: Deployment
metadata:
  name: wiki-mapper
spec:
  replicas: 2 # one indexes, and both answer
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: wiki-mapper}
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: wiki-mapper}
    spec:
      containers:
        - name: peerlode
          args: [run, wiki_mapper]
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: wiki-mapper
spec:
  clusterIP: None # callers balance over every pod's address, and watch its health themselves
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: wiki-mapper}
  ports:
    - {name: grpc, port: 9000}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wiki-mapper
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: wiki-mapper}
