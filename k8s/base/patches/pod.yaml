# What every pod has.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: peerlode
          image: peerlode
          envFrom:
            - configMapRef: {name: peerlode}
          env:
            - name: PEERLODE_DATABASE_URL
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_DATABASE_URL}}
            - name: PEERLODE_SERVICE_TOKEN
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_SERVICE_TOKEN}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: ca, mountPath: /ca, readOnly: true}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: ca, configMap: {name: peerlode-ca, optional: true}}
