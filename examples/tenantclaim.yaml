apiVersion: berth.dev/v1alpha1
kind: TenantClaim
metadata:
  name: job-9001
spec:
  poolName: ci
  ttl: 1h
