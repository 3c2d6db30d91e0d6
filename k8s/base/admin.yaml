# An idle pod for the commands that use the servers directly: kubectl exec deploy/admin -- peerlode dead-letters
apiVersion: apps/v1
kind: Deployment
metadata:
  name: admin
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: admin}
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: admin}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: peerlode
          command: [sleep, infinity]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 4Gi}
