# What the gateway and the services have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  minReadySeconds: 35 # longer than DNS caches an answer, so that callers can find a new pod before the old one goes
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      terminationGracePeriodSeconds: 40 # draining takes up to 25 s
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: peerlode}}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: peerlode
          ports:
            - {name: metrics, containerPort: 9090}
