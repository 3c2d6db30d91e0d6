apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kafka
spec:
  serviceName: kafka
  selector:
    matchLabels: {app.kubernetes.io/name: kafka}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: kafka}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      containers:
        - name: server
          image: apache/kafka:4.4.0
          envFrom:
            - configMapRef: {name: kafka}
          ports:
            - {containerPort: 9092}
          readinessProbe:
            tcpSocket: {port: 9092}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 1536Mi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/kafka/data}
---
apiVersion: v1
kind: Service
metadata:
  name: kafka
spec:
  selector: {app.kubernetes.io/name: kafka}
  ports:
    - {name: kafka, port: 9092}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-kafka
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: kafka}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/component
                operator: In
                values: [migrate, admin, extractor, disambiguator, topic-model, wiki-mapper, search]
      ports: [{port: 9092}]
