# What the five services have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: peerlode
          ports:
            - {name: grpc, containerPort: 9000}
          startupProbe:
            grpc: {port: 9000, service: alive}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 300
          readinessProbe:
            grpc: {port: 9000}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 9000, service: alive}
            timeoutSeconds: 10
            failureThreshold: 6
