apiVersion: berth.dev/v1alpha1
kind: TenantAccess
metadata:
  name: on-call
spec:
  clusterName: blue
  user: on-call
  clusterRole: view
  ttl: 8h
