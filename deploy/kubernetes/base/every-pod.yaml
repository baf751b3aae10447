apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      # Otherwise the dashboard's Service would set SITCAST_DASHBOARD_PORT, which is not a setting.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: sitcast
          image: sitcast
          env:
            - { name: SITCAST_CONFIG, value: /etc/sitcast/sitcast.toml }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/sitcast, readOnly: true }
            - { name: kafka, mountPath: /run/secrets/kafka, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: settings, configMap: { name: sitcast-settings } }
        - { name: kafka, secret: { secretName: sitcast-kafka } }
        - { name: tmp, emptyDir: { sizeLimit: 256Mi } }
