# For the pods that use Kafka.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: peerlode
          env:
            - name: PEERLODE_KAFKA_PASSWORD
              valueFrom: {secretKeyRef: {name: peerlode, key: PEERLODE_KAFKA_PASSWORD, optional: true}}
