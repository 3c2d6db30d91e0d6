apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: server
          image: postgres:15-bookworm
          args: [-c, max_connections=600, -c, shared_buffers=512MB, -c, max_wal_size=4GB]
          env:
            - {name: POSTGRES_USER, value: peerlode}
            - {name: PGDATA, value: /var/lib/postgresql/data/pgdata} # initdb refuses a mount point
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: peerlode, key: POSTGRES_PASSWORD}}
          ports:
            - {containerPort: 5432}
          readinessProbe:
            exec: {command: [pg_isready, -h, 127.0.0.1, -U, peerlode]}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: {app.kubernetes.io/name: postgres}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: postgres}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/component
                operator: In
                values: [migrate, admin, gateway, extractor, disambiguator, topic-model, wiki-mapper, search]
      ports: [{port: 5432}]
