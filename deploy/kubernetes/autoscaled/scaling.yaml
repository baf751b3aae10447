apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: { name: sitcast-worker }
spec:
  jobLabel: app
  selector:
    matchLabels: { app: sitcast-worker }
  podMetricsEndpoints:
    - { port: metrics, interval: 15s }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: sitcast-worker }
spec:
  scaleTargetRef: { name: sitcast-worker }
  minReplicaCount: 2
  maxReplicaCount: 4 # topics.partitions, or the source topics' partitions if they have more
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Lag falls to nothing as soon as workers keep up, and each change moves zones.
        scaleDown: { stabilizationWindowSeconds: 1800 }
  triggers:
    # Not KEDA's Kafka trigger: committed offsets trail by a window even when nothing is waiting.
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: sum(max by (topic, partition) (sitcast_lag_records{namespace="sitcast"}))
        threshold: "2000000" # unread records for each worker
