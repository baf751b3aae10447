apiVersion: apps/v1
kind: Deployment
metadata: { name: sitcast-worker }
spec:
  replicas: 2
  selector:
    matchLabels: { app: sitcast-worker }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { app: sitcast-worker }
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: sitcast-worker }
      containers:
        - name: sitcast
          args: [worker]
          ports:
            - { name: metrics, containerPort: 6066 }
          startupProbe:
            httpGet: { path: /live, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /ready, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /live, port: metrics }
            periodSeconds: 20
            timeoutSeconds: 15
          resources:
            requests: { cpu: "1", memory: 1536Mi }
            limits: { memory: 4Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: sitcast-worker }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: sitcast-worker }
