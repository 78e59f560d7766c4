apiVersion: berth.dev/v1alpha1
kind: DataStore
metadata:
  name: second
spec:
  etcd:
    managed: {replicas: 3, size: 8Gi}
  maxTenants: 50
