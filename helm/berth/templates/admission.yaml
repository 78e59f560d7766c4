{{- /* The policies stay on uninstall, as do the tenants and stores that they guard. */}}
{{- define "berth.policy" -}}
metadata:
  name: {{ .name }}
  annotations:
    helm.sh/resource-policy: keep
  labels:
    {{- include "berth.labels" .root | nindent 4 }}
{{- end }}
{{- define "berth.protected" -}}
{{ . }}.spec.?deletionProtection.orValue(has({{ . }}.spec.templateName) && dyn({{ . }}).?status.?template.?inherited.?deletionProtection.orValue(false))
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-protected-tenant") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [DELETE], resources: [tenantclusters]}
  validations:
    - expression: {{ printf "!%s" (include "berth.protected" "oldObject") | quote }}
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
    - expression: {{ printf "!%s" (include "berth.protected" "params") | quote }}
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
        string(variables.retained) + '); move tenants with berth drain, and erase what berth get --deleted -A lists with berth delete --purge'
      reason: Forbidden
---
# An edit would be acted on before it is undone, and a minor version cannot be taken back.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-owned-tenant") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [UPDATE, DELETE], resources: [tenantclusters]}
  matchConditions:
    - name: owned
      expression: >-
        !has(oldObject.metadata.deletionTimestamp) &&
        oldObject.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'BerthControlPlane')
    - name: not-the-operator-or-the-garbage-collector
      expression: >-
        request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:berth' &&
        request.userInfo.username != 'system:kube-controller-manager' &&
        !request.userInfo.username.startsWith('system:serviceaccount:kube-system:')
  variables:
    - {name: old, expression: "dyn(oldObject.spec)"}
    - {name: new, expression: "dyn(object.spec)"}
  validations:
    - expression: request.operation != 'DELETE'
      messageExpression: "'TenantCluster ' + oldObject.metadata.name + ' belongs to Cluster API; delete its Cluster'"
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' ||
        variables.old.all(k, k == 'deletionProtection' || k in variables.new) &&
        variables.new.all(k, k == 'deletionProtection' || k in variables.old && variables.old[k] == variables.new[k])
      messageExpression: "'the spec of TenantCluster ' + oldObject.metadata.name + ' follows its BerthControlPlane; edit that'"
      reason: Forbidden
---
# Each tenant that lives or is kept has a keyring, so the API server can decide with no operator.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-in-use") }}
spec:
  paramKind: {apiVersion: v1, kind: Secret}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [namespaces]}
      - {apiGroups: [apiextensions.k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [customresourcedefinitions]}
  matchConditions:
    - name: part-of-berth
      expression: >-
        request.resource.resource == 'namespaces' ? oldObject.metadata.name == '{{ .Release.Namespace }}' :
        oldObject.metadata.name.matches('^([a-z]+[.]berth[.]dev|berth[a-z]+[.][a-z]+[.]cluster[.]x-k8s[.]io)$')
  validations:
    - expression: "false"
      message: >-
        Berth still has tenants, live or kept, and they would be lost. List them with berth get -A and berth get --deleted -A,
        and erase each with berth delete --purge
      reason: Forbidden
---
# A tenant can mount any Secret of its namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-own-namespace") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [CREATE], resources: [tenantclusters, tenantrestores]}
      - {apiGroups: [controlplane.cluster.x-k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [berthcontrolplanes]}
  validations:
    - expression: request.namespace != '{{ .Release.Namespace }}'
      message: namespace {{ .Release.Namespace }} is Berth's own, and holds the keys of every tenant; use another
      reason: Forbidden
{{- range $name := list "berth-protected-tenant" "berth-protected-namespace" "berth-store-in-use" "berth-owned-tenant" "berth-in-use" "berth-own-namespace" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "berth.policy" (dict "root" $ "name" $name) }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  {{- if eq $name "berth-protected-namespace" }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  {{- else if eq $name "berth-in-use" }}
  paramRef:
    namespace: {{ $.Release.Namespace | quote }}
    selector: {matchLabels: {app.kubernetes.io/component: tenant-keys}}
    parameterNotFoundAction: Allow
  {{- end }}
{{- end }}
