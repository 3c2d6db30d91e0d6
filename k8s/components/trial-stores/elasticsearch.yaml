apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: elasticsearch
spec:
  serviceName: elasticsearch
  selector:
    matchLabels: {app.kubernetes.io/name: elasticsearch}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: elasticsearch}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 0, fsGroup: 1000} # its configuration belongs to group 0
      containers:
        - name: server
          image: elasticsearch:8.19.21
          envFrom:
            - configMapRef: {name: elasticsearch}
          env:
            - name: ELASTIC_PASSWORD
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_ELASTICSEARCH_PASSWORD}}
          ports:
            - {containerPort: 9200}
          readinessProbe:
            tcpSocket: {port: 9200}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 3Gi}
          volumeMounts:
            - {name: data, mountPath: /usr/share/elasticsearch/data}
---
apiVersion: v1
kind: Service
metadata:
  name: elasticsearch
spec:
  selector: {app.kubernetes.io/name: elasticsearch}
  ports:
    - {name: elasticsearch, port: 9200}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callers-of-elasticsearch
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: elasticsearch}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/component
                operator: In
                values: [search]
      ports: [{port: 9200}]
