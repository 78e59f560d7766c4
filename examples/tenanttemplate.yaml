apiVersion: berth.dev/v1alpha1
kind: TenantTemplate
metadata:
  name: ci
spec:
  tenant:
    version: v1.34.3
    dataStore: {quota: 256Mi}
  nodePools:
    # A TenantPolicy of each tenant's namespace must say allowPrivilegedWorkers: true.
    - name: default
      replicas: 1
      pods: {}
