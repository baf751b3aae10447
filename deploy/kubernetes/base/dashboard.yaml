apiVersion: apps/v1
kind: Deployment
metadata: { name: sitcast-dashboard }
spec:
  replicas: 1
  selector:
    matchLabels: { app: sitcast-dashboard }
  template:
    metadata:
      labels: { app: sitcast-dashboard }
    spec:
      containers:
        - name: sitcast
          args: [dashboard]
          ports:
            - { name: http, containerPort: 8066 }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 15
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          volumeMounts:
            - { name: dashboard, mountPath: /run/secrets/dashboard, readOnly: true }
      volumes:
        - { name: dashboard, secret: { secretName: sitcast-dashboard } }
---
apiVersion: v1
kind: Service
metadata: { name: sitcast-dashboard }
spec:
  selector: { app: sitcast-dashboard }
  ports:
    - { name: http, port: 8066, targetPort: http }
