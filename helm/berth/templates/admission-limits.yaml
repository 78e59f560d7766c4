{{- /* What a team may ask for. files/policy-rules.yaml has the rules of TenantPolicies. */}}
{{- $notOperator := printf "request.userInfo.username != 'system:serviceaccount:%s:berth'" .Release.Namespace }}
{{- /* The words in capitals that a rule may use. Each UNLISTED filters a list by the rule's own field, which is FIELD. */}}
{{- $host := "trim().lowerAscii().find('([a-z]+://)?[^/:]*[^/:.]').find('[^/]*$')" }}
{{- $words := list
  (list "UNLISTED_HOSTS" (printf "filter(a, !a.contains('[') && !a.contains('@')).map(a, a.%s).filter(h, !p.FIELD.exists(a, [a.%s].all(e, e == h || e.startsWith('*.') && h.endsWith(e.substring(1)))))" $host $host))
  (list "UNLISTED" "filter(v, !p.FIELD.exists(a, [a.trim().lowerAscii()].all(e, e == v.trim().lowerAscii() || e.endsWith('*') && v.trim().lowerAscii().startsWith(e.substring(0, size(e) - 1)))))")
  (list "FLAGS" "(pods.?apiServer.?extraArgs.orValue([]) + pods.?controllerManager.?extraArgs.orValue([]) + pods.?scheduler.?extraArgs.orValue([])).map(a, a.name.trim().lowerAscii().replace('_', '-').find('[^-].*'))") }}
{{- $may := "authorizer.group('berth.dev').resource('tenantclusters').subresource('%s').namespace(request.namespace).check('update').allowed()" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-limits
  labels:
    {{- include "berth.labels" . | nindent 4 }}
spec:
  policyName: berth-limits
  validationActions: [Deny]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-limits
  labels:
    {{- include "berth.labels" . | nindent 4 }}
spec:
  # An API server needs up to 30 seconds to find a new CRD. With Fail, it would refuse every tenant until then.
  failurePolicy: Ignore
  paramKind: {apiVersion: berth.dev/v1alpha1, kind: TenantPolicy}
  matchConstraints:
    resourceRules:
      - apiGroups: [berth.dev]
        apiVersions: ["*"]
        operations: [CREATE, UPDATE]
        resources: [tenantclusters, tenantclusters/scale, tenantpools, tenantclaims, tenantaccesses, nodepools, tenantbackups, tenantrestores]
      - {apiGroups: [controlplane.cluster.x-k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [berthcontrolplanes]}
  matchConditions:
    # What the operator makes, such as a tenant that is undeleted, says in its status what it breaks.
    - name: not-the-operator
      expression: {{ $notOperator | quote }}
  variables:
    - {name: labels, expression: "namespaceObject.metadata.?labels.orValue({})"}
    - name: binds
      expression: >-
        !has(params.metadata.deletionTimestamp) &&
        params.spec.?namespaceSelector.?matchLabels.orValue({}).all(k, k in variables.labels && variables.labels[k] == params.spec.namespaceSelector.matchLabels[k]) &&
        params.spec.?namespaceSelector.?matchExpressions.orValue([]).all(e,
        e.operator in ['Exists', 'DoesNotExist'] ? size(e.?values.orValue([])) == 0 && (e.key in variables.labels) == (e.operator == 'Exists') :
        e.operator in ['In', 'NotIn'] && size(e.?values.orValue([])) > 0 &&
        (e.key in variables.labels && variables.labels[e.key] in e.values) == (e.operator == 'In'))
    - {name: seen, expression: "params.?status.?observedGeneration.orValue(-1) == params.metadata.generation"}
    - {name: pooled, expression: "'berth.dev/tenant-pool' in object.metadata.?labels.orValue({})"}
    # The object as it is to be, and then as it is. What both break is allowed, so that a tighter policy blocks no other edit.
    - {name: both, expression: "oldObject == null ? [dyn(object)] : [dyn(object), dyn(oldObject)]"}
    - {name: judged, expression: "variables.binds && (oldObject == null || variables.both[0].spec != variables.both[1].spec)"}
    {{- $rules := .Files.Get "files/policy-rules.yaml" | fromYamlArray }}
    {{- range $i, $rule := $rules }}
    {{- $found := printf "(%s).map(what, 'TenantPolicy ' + params.metadata.name + ' does not allow ' + what + ' (%s: ' + %s + ')')" .finds .rule .shown }}
    {{- if .own }}
    {{- $ofTemplate := printf "!variables.seen ? [] : params.status.?templates.orValue([]).filter(t, t.name == s.templateName && '%s' in t.breaks).map(t, string(t.breaks['%s']))" .rule .rule }}
    {{- $found = printf "!has(s.templateName) || %s ? %s : (%s)" .own $found $ofTemplate }}
    {{- end }}
    {{- range $words }}
    {{- $found = replace (first .) (last . | replace "FIELD" $rule.rule) $found }}
    {{- end }}
    - name: rule{{ $i }}
      expression: {{ printf "!variables.judged || !(request.kind.kind in %s) || !has(params.spec.%s) ? [] : [variables.both.map(o, [o.spec].map(s, [params.spec].map(p, [s.?controlPlane.orValue(s)].map(pods, %s)[0])[0])[0])].map(r, r[0].filter(m, size(r) == 1 || !(m in r[1])))[0]" (toJson .kinds) (.needs | default .rule) $found | quote }}
    {{- end }}
    - name: broken
      expression: "{{ range $i, $_ := $rules }}{{ if $i }} + {{ end }}variables.rule{{ $i }}{{ end }}"
    - name: holds
      expression: >-
        variables.both.map(o, o.metadata.?annotations.orValue({}).filter(k, k == 'cluster.x-k8s.io/paused' ||
        k == 'berth.dev/paused' && o.metadata.annotations[k].trim().lowerAscii() != 'false').map(k, 'the annotation ' + k) +
        (o.spec.?deletionProtection.orValue(false) && (variables.pooled || !params.spec.?require.?deletionProtection.orValue(false)) ? ['deletionProtection'] : []))
    - {name: newHolds, expression: "variables.holds[0].filter(h, oldObject == null || !(h in variables.holds[1]))"}
  validations:
    - expression: size(variables.broken) == 0
      messageExpression: "[variables.broken.join('. ').replace('\\n', ' ')].map(m, size(m) > 2000 ? m.substring(0, 2000) : m)[0]"
      reason: Forbidden
    - expression: >-
        !has(params.spec.maxTTL) || !(request.kind.kind in ['TenantCluster', 'TenantClaim']) || !variables.binds || size(variables.newHolds) == 0 ||
        {{ printf $may "ttl" }}
      messageExpression: >-
        'TenantPolicy ' + params.metadata.name + ' does not allow ' + variables.newHolds[0] + ', which would hold off the end of a ttl (maxTTL: ' +
        params.spec.maxTTL + '); ask the platform admin to set it, or for the ClusterRole berth-outlast-ttl'
      reason: Forbidden

{{- include "berth.rightsPolicy" (dict "root" . "name" "berth-pool-labels") }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [tenantclusters]}
  matchConditions:
    - name: not-the-operator
      expression: {{ $notOperator | quote }}
  validations:
    - expression: >-
        ['berth.dev/tenant-pool', 'berth.dev/tenant-claim'].all(k,
        object.metadata.?labels[?k].orValue('') == (oldObject == null ? '' : oldObject.metadata.?labels[?k].orValue('')))
      message: the labels berth.dev/tenant-pool and berth.dev/tenant-claim say whose a tenant is, so only Berth sets or removes them
      reason: Forbidden

{{- include "berth.rightsPolicy" (dict "root" . "name" "berth-team-fields") }}
spec:
  # The other fields can mount a Secret or let a user in, and so would get round the limits of the role berth-team.
  matchConstraints:
    resourceRules:
      - {apiGroups: [berth.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [tenantclusters]}
  matchConditions:
    - name: not-the-operator
      expression: {{ $notOperator | quote }}
  variables:
    - {name: new, expression: "dyn(object.spec)"}
    - {name: old, expression: "oldObject == null ? dyn({}) : dyn(oldObject.spec)"}
    - {name: parts, expression: "{'controlPlane': 'replicas', 'endpoint': 'type', 'certificates': 'rotation'}"}
    - name: changed
      expression: >-
        (variables.new.map(k, k) + variables.old.filter(k, !(k in variables.new))).filter(k,
        !(k in ['templateName', 'version', 'ttl', 'network', 'dataStore', 'sleep', 'hibernated', 'maintenanceWindow', 'deletionPolicy', 'deletionProtection']) &&
        (k in variables.parts && (k != 'certificates' || variables.new[?k].orValue({'rotation': 0}) != {}) ?
        [variables.new[?k].orValue({})].all(n, [variables.old[?k].orValue({})].all(o,
        (n.map(f, f) + o.map(f, f)).exists(f, f != variables.parts[k] && !(f in n && f in o && n[f] == o[f])))) :
        !(k in variables.new && k in variables.old && variables.new[k] == variables.old[k])))
    - {name: limited, expression: {{ printf "%s && !%s" (printf $may "team-fields") (printf $may "all-fields") | quote }}}
  validations:
    - expression: size(variables.changed) == 0 || !variables.limited
      messageExpression: >-
        'the role berth-team cannot set spec.' + variables.changed[0] +
        (variables.changed[0] in variables.parts ? ', but for its ' + variables.parts[variables.changed[0]] : '') +
        '; name a TenantTemplate that has what you need, or ask the platform admin for one'
      reason: Forbidden
    - expression: >-
        oldObject == null || oldObject.metadata.?finalizers.orValue([]).all(f, !f.startsWith('berth.dev/') || f in object.metadata.?finalizers.orValue([])) ||
        !variables.limited
      message: the role berth-team cannot remove Berth's finalizer, without which the tenant's data would stay for ever; use kubectl apply or patch
      reason: Forbidden
