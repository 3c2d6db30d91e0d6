apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: search}
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: search}
    spec:
      containers:
        - name: peerlode
          args: [run, search]
          env:
            - name: PEERLODE_ELASTICSEARCH_PASSWORD
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_ELASTICSEARCH_PASSWORD, optional: true}}
            - name: PEERLODE_ELASTICSEARCH_API_KEY
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_ELASTICSEARCH_API_KEY, optional: true}}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 6Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  clusterIP: None # callers balance over every pod's address, and watch its health themselves
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: search}
  ports:
    - {name: grpc, port: 9000}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: search
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: search}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: search
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: search}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
  behavior:
    scaleUp: {stabilizationWindowSeconds: 120} # more replicas do not speed up an import, so a short one adds none
    scaleDown: {stabilizationWindowSeconds: 1800} # a call for reviewers dies with its pod
