# Only spec.version is required. "kubectl explain tenantcluster.spec" describes every field.
apiVersion: berth.dev/v1alpha1
kind: TenantCluster
metadata:
  name: blue
spec:
  version: v1.34.3
  controlPlane:
    replicas: 2
    apiServer:
      extraArgs:
        - {name: event-ttl, value: 30m}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
  endpoint:
    type: NodePort
    extraSANs: [api.blue.example.com]
  network:
    podCIDRs: [10.244.0.0/16]
    serviceCIDRs: [10.96.0.0/12]
  dataStore:
    quota: 512Mi
  certificates:
    leafLifetime: 2160h
  kubelet:
    config: {maxPods: 110}
  addons:
    kubeProxy:
      config: {conntrack: {maxPerCore: 0}}
  deletionPolicy: Delete
