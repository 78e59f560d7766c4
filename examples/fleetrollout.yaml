apiVersion: berth.dev/v1alpha1
kind: FleetRollout
metadata:
  name: to-1-34
spec:
  selector: {matchLabels: {tier: standard}}
  version: v1.34.3
  waves:
    - name: canary
      selector: {matchLabels: {ring: canary}}
      soak: 10m
  maxConcurrent: 25%
  progressDeadline: 30m
  maxFailures: 0
---
apiVersion: berth.dev/v1alpha1
kind: TenantPolicy
metadata:
  name: standard
spec:
  namespaceSelector: {matchLabels: {plan: standard}}
  maxTenants: 5
  allowedVersions: ">=1.33"
  allowedEndpointTypes: [NodePort]
  allowedExtraArgs: [event-ttl]
  allowedBackupHosts: ["*.amazonaws.com"]
  defaults:
    nodeSelector: {pool: control-planes}
  quota:
    hard: {requests.memory: 8Gi}
