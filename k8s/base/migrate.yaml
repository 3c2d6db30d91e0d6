# Makes or upgrades the schemas and the topics. New pods wait for it.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 3600 # a Job cannot be changed, so it makes way for the next version's
  template:
    metadata:
      labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: peerlode
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {memory: 2Gi}
