# The secrets that the pods mount. Make them with your secret manager, or fill in and apply a copy of this file.
apiVersion: v1
kind: Secret
metadata: { name: sitcast-kafka, namespace: sitcast }
stringData:
  password: ""
  ca.crt: ""
---
apiVersion: v1
kind: Secret
metadata: { name: sitcast-dashboard, namespace: sitcast }
stringData:
  token: "" # openssl rand -hex 24
---
apiVersion: v1
kind: Secret
metadata: { name: sitcast-sinks, namespace: sitcast }
stringData:
  splunk-token: ""
