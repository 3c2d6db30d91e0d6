apiVersion: apps/v1
kind: Deployment
metadata:
  name: topic-model
spec:
  replicas: 2 # one trains, and the other stands by
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: topic-model}
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: topic-model}
    spec:
      containers:
        - name: peerlode
          args: [run, topic_model]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: topic-model
spec:
  clusterIP: None # callers balance over every pod's address, and watch its health themselves
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: topic-model}
  ports:
    - {name: grpc, port: 9000}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: topic-model
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: topic-model}
