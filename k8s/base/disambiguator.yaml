apiVersion: apps/v1
kind: Deployment
metadata:
  name: disambiguator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: disambiguator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: disambiguator}
    spec:
      containers:
        - name: peerlode
          args: [run, disambiguator]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: disambiguator
spec:
  clusterIP: None # callers balance over every pod's address, and watch its health themselves
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: disambiguator}
  ports:
    - {name: grpc, port: 9000}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: disambiguator
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: disambiguator}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: disambiguator
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: disambiguator}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
  behavior:
    scaleUp: {stabilizationWindowSeconds: 120} # more replicas do not speed up an import, so a short one adds none
    scaleDown: {stabilizationWindowSeconds: 1800} # a pod that goes may hold the lease
