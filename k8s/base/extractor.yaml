apiVersion: apps/v1
kind: Deployment
metadata:
  name: extractor
spec:
  replicas: 2 # one imports and harvests, and the other stands by
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: extractor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: extractor}
    spec:
      containers:
        - name: peerlode
          args: [run, extractor]
          env:
            - name: PEERLODE_OPENALEX_KEY
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_OPENALEX_KEY, optional: true}}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: extractor
spec:
  clusterIP: None # callers balance over every pod's address, and watch its health themselves
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: extractor}
  ports:
    - {name: grpc, port: 9000}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: extractor
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: extractor}
