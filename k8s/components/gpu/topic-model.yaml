apiVersion: apps/v1
kind: Deployment
metadata:
  name: topic-model
spec:
  replicas: 1 # a standby would hold a GPU for nothing, and search has its own copy of the model
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # the new pod may need the old one's GPU
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: peerlode
          image: peerlode-gpu
          resources:
            requests: {memory: 4Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
