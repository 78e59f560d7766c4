# Two workers that are privileged pods. The namespace needs a TenantPolicy with allowPrivilegedWorkers: true.
apiVersion: berth.dev/v1alpha1
kind: NodePool
metadata:
  name: quick
spec:
  clusterName: blue
  replicas: 2
  pods:
    resources: {limits: {cpu: "2", memory: 4Gi}}
