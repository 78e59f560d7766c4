{{- if include "berth.gateway" . | fromJson }}
apiVersion: v1
kind: ServiceAccount
{{ include "berth.gatewayMetadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-gateway
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  # The admission policy berth-gateway keeps a patch to the time of the last use.
  - apiGroups: [berth.dev]
    resources: [tenantclusters]
    verbs: [list, watch, patch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-gateway
  labels:
    {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-gateway}
subjects:
  - {kind: ServiceAccount, name: berth-gateway, namespace: {{ .Release.Namespace | quote }}}

{{- include "berth.rightsPolicy" (dict "root" . "name" "berth-gateway") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [UPDATE], resources: [tenantclusters]}
  matchConditions:
    - name: the-gateway
      expression: "request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:berth-gateway'"
  variables:
    - {name: is, expression: "dyn(object).metadata"}
    - {name: was, expression: "dyn(oldObject).metadata"}
    - {name: now, expression: "variables.is.?annotations.orValue({})"}
    - {name: before, expression: "variables.was.?annotations.orValue({})"}
  validations:
    - expression: >-
        dyn(object).spec == dyn(oldObject).spec &&
        ['labels', 'finalizers', 'ownerReferences'].all(k, variables.is[?k] == variables.was[?k]) &&
        [variables.now, variables.before].all(m, m.all(k, k == 'berth.dev/last-used' || variables.now[?k] == variables.before[?k]))
      message: Berth's gateway may change only the annotation berth.dev/last-used
      reason: Forbidden
{{- end }}
