{{- /* What RBAC cannot say: who may raise a quota, whose tokens the operator may get, and which rights it may grant. */}}
{{- $operator := printf "request.userInfo.username == 'system:serviceaccount:%s:berth'" .Release.Namespace }}
{{- $host := "'^berth-host-[a-z0-9]{12}(-enrol|-[0-9]+)?$'" }}
{{- define "berth.rightsPolicy" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .name }}
  labels:
    {{- include "berth.labels" .root | nindent 4 }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .name }}
  labels:
    {{- include "berth.labels" .root | nindent 4 }}
{{- end }}

{{- include "berth.rightsPolicy" (dict "root" . "name" "berth-quota") }}
spec:
  # The operator copies the quota of a BerthControlPlane or a TenantRestore into a tenant, so those are judged too.
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [tenantclusters, tenantrestores]}
      - {apiGroups: [controlplane.cluster.x-k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [berthcontrolplanes]}
  variables:
    - name: quotas
      expression: >-
        [dyn(object), dyn(oldObject)].map(o, o == null ? '512Mi' :
        has(o.spec.quota) ? string(o.spec.quota) :
        has(o.spec.dataStore) && has(o.spec.dataStore.quota) ? string(o.spec.dataStore.quota) : '512Mi')
  validations:
    - expression: >-
        ['512Mi', variables.quotas[1]].exists(q, !quantity(variables.quotas[0]).isGreaterThan(quantity(q))) ||
        authorizer.group('berth.dev').resource('tenantclusters').subresource('quota').namespace(request.namespace).check('update').allowed()
      messageExpression: >-
        'a quota of ' + variables.quotas[0] + ' is above the default of 512Mi; ask the platform admin to set it, or to bind ' +
        request.userInfo.username + ' to the ClusterRole berth-raise-quota'
      reason: Forbidden

{{- include "berth.rightsPolicy" (dict "root" . "name" "berth-operator-tokens") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [serviceaccounts, serviceaccounts/token, secrets, pods]}
      - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [roles, rolebindings]}
      - {apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [clusterroles, clusterrolebindings]}
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets]}
  matchConditions:
    - name: the-operator
      expression: {{ $operator | quote }}
  variables:
    - {name: resource, expression: request.resource.resource}
    - {name: it, expression: dyn(object)}
    - {name: pod, expression: dyn(object).spec.template.spec}
    - {name: rules, expression: "has(variables.it.rules) && variables.it.rules != null ? variables.it.rules : []"}
    - {name: ofTeam, expression: "variables.resource in ['roles', 'rolebindings'] && request.name == 'berth-team-rights'"}
  validations:
    - expression: >-
        !(variables.resource in ['serviceaccounts', 'roles', 'rolebindings']) || variables.ofTeam || request.name.matches({{ $host }})
      message: Berth's operator may make accounts and tokens only for hosts, and roles only for hosts and teams
      reason: Forbidden
    - expression: >-
        !variables.ofTeam || (variables.resource == 'rolebindings' ? variables.it.roleRef.kind == 'Role' && variables.it.roleRef.name == request.name :
        variables.rules.all(r, r.resources == ['tenantclusters/quota'] ||
        r.resources == ['secrets'] && r.verbs == ['get'] && has(r.resourceNames) && size(r.resourceNames) > 0 &&
        r.resourceNames.all(n, n.endsWith('-access') || n.endsWith('-kubeconfig'))))
      message: Berth's operator may let a team read only kubeconfigs, by name
      reason: Forbidden
    - expression: >-
        !(variables.resource in ['clusterroles', 'clusterrolebindings']) || request.name.startsWith('berth-team-of-') &&
        (request.operation == 'DELETE' || (variables.resource == 'clusterrolebindings' ? variables.it.roleRef.name == request.name :
        !has(variables.it.aggregationRule) &&
        variables.rules.all(r, r.verbs == ['get'] && r.apiGroups == ['berth.dev'] && r.resources in [['tenantpolicies'], ['tenanttemplates']])))
      message: Berth's operator may have cluster roles only to let a team read policies and templates
      reason: Forbidden
    - expression: >-
        variables.resource != 'secrets' || !has(variables.it.type) || variables.it.type != 'kubernetes.io/service-account-token'
      message: Berth's operator may not write a Secret that holds a service account's token
      reason: Forbidden
    # It could otherwise hand its own right to make tokens to a host's account, and act as that.
    - expression: >-
        variables.resource != 'roles' || variables.ofTeam ||
        variables.rules.all(r, has(r.resourceNames) && size(r.resourceNames) > 0 &&
        (r.resources == ['hosts'] || r.resourceNames.all(n, n.matches({{ $host }}))))
      message: Berth's operator may grant rights only to objects of hosts, by name
      reason: Forbidden
    - expression: >-
        variables.resource != 'rolebindings' || variables.ofTeam || variables.it.roleRef.kind == 'Role' && variables.it.roleRef.name.matches({{ $host }})
      message: Berth's operator may bind only the roles of hosts
      reason: Forbidden
    - expression: >-
        !(variables.resource in ['deployments', 'statefulsets']) ||
        has(variables.pod.automountServiceAccountToken) && !variables.pod.automountServiceAccountToken &&
        (!has(variables.pod.volumes) ||
        variables.pod.volumes.all(v, !has(v.projected) || v.projected.sources.all(s, !has(s.serviceAccountToken))))
      message: Berth's operator may not run a pod that mounts a service account's token
      reason: Forbidden
    # Another image would run with the pod's token.
    - expression: variables.resource != 'pods' || oldObject != null && variables.it.spec == dyn(oldObject).spec
      message: Berth's operator may not change what a pod runs
      reason: Forbidden
