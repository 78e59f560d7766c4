{{- /* The policies stay on uninstall, as do the tenants and stores that they guard. */}}
{{- define "berth.policy" -}}
metadata:
  name: {{ .name }}
  annotations:
    helm.sh/resource-policy: keep
  labels:
    {{- include "berth.labels" .root | nindent 4 }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-protected-tenant") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [DELETE], resources: [tenantclusters]}
  validations:
    - expression: "!oldObject.spec.?deletionProtection.orValue(false)"
      messageExpression: "'TenantCluster ' + oldObject.metadata.name + ' is protected; set spec.deletionProtection to false first'"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-protected-namespace") }}
spec:
  # With Fail, removing Berth's CRDs would block the deletion of every namespace.
  failurePolicy: Ignore
  # The API server checks the rule against each tenant of the namespace.
  paramKind: {apiVersion: berth.dev/v1alpha1, kind: TenantCluster}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [namespaces]}
  validations:
    - expression: "!params.spec.?deletionProtection.orValue(false)"
      messageExpression: "'TenantCluster ' + params.metadata.name + ' in this namespace is protected; set its spec.deletionProtection to false first'"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-store-in-use") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [DELETE], resources: [datastores]}
  variables:
    - {name: live, expression: "int(oldObject.?status.?tenants.orValue(0))"}
    - {name: retained, expression: "int(oldObject.?status.?retainedTenants.orValue(0))"}
  validations:
    - expression: variables.live + variables.retained == 0
      messageExpression: >-
        'DataStore ' + oldObject.metadata.name + ' is in use (tenants: ' + string(variables.live) + ', retained: ' +
        string(variables.retained) + '); delete them first, with deletionPolicy Delete'
      reason: Forbidden
{{- range $name := list "berth-protected-tenant" "berth-protected-namespace" "berth-store-in-use" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "berth.policy" (dict "root" $ "name" $name) }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  {{- if eq $name "berth-protected-namespace" }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  {{- end }}
{{- end }}
