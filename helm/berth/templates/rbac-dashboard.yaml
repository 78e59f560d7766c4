{{- if dig "dashboard" "enabled" false .Values.AsMap }}
apiVersion: v1
kind: ServiceAccount
{{ include "berth.dashboardMetadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-dashboard
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters, tenantpools, deletedtenants, datastores, fleetrollouts]
    verbs: [list, watch]
  # These ask who a viewer is and what the viewer may list. Neither stores anything.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-dashboard
  labels:
    {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-dashboard}
subjects:
  - {kind: ServiceAccount, name: berth-dashboard, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
