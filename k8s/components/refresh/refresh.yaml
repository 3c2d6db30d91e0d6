apiVersion: batch/v1
kind: CronJob
metadata:
  name: refresh
spec:
  schedule: 17 3 * * *
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 72000 # so that a stuck run does not hold up the next night's
      template:
        metadata:
          labels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: refresh}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: peerlode
              image: peerlode
              args: [refresh]
              env:
                - {name: PEERLODE_SERVER, value: "http://gateway:8000"}
                - name: PEERLODE_KEY
                  valueFrom: {secretKeyRef: {name: peerlode-refresh, key: PEERLODE_KEY}}
              resources:
                requests: {cpu: 50m, memory: 128Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: refresh
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: refresh}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: peerlode, app.kubernetes.io/component: gateway}}
      ports: [{port: 8000}]
