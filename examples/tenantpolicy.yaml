apiVersion: berth.dev/v1alpha1
kind: TenantPolicy
metadata:
  name: standard
spec:
  namespaceSelector: {matchLabels: {plan: standard}}
  maxTenants: 5
  maxQuota: 1Gi
  maxReplicas: 3
  allowedTemplates: [ci]
  allowedAccessRoles: [view, edit]
  allowedVersions: ">=1.33"
  allowedEndpointTypes: [NodePort]
  allowedExtraArgs: [event-ttl]
  allowedBackupHosts: ["*.amazonaws.com"]
  defaults:
    nodeSelector: {pool: control-planes}
  quota:
    hard: {requests.memory: 8Gi}
