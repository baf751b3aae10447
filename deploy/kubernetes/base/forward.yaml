apiVersion: apps/v1
kind: Deployment
metadata: { name: sitcast-forward }
spec:
  replicas: 1 # a second one would stand by
  selector:
    matchLabels: { app: sitcast-forward }
  template:
    metadata:
      labels: { app: sitcast-forward }
    spec:
      containers:
        - name: sitcast
          args: [forward]
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 512Mi }
          volumeMounts:
            - { name: sinks, mountPath: /run/secrets/sinks, readOnly: true }
      volumes:
        - { name: sinks, secret: { secretName: sitcast-sinks } }
