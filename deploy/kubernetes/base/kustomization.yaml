apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sitcast
resources: [worker.yaml, forward.yaml, dashboard.yaml]
images:
  - name: sitcast
    newName: registry.example.com/sitcast # where you pushed the image
    newTag: 0.1.0
configMapGenerator:
  - name: sitcast-settings
    files: [sitcast.toml]
patches:
  - path: every-pod.yaml
    target: { kind: Deployment }
