# The base, scraped by the Prometheus Operator and scaled by KEDA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sitcast
resources: [../base, scaling.yaml]
patches:
  - target: { kind: Deployment, name: sitcast-worker }
    patch: "- { op: remove, path: /spec/replicas }"
