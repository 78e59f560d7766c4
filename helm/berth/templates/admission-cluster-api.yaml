{{- /*
clusterctl move would delete a Cluster here and leave its data, keys and hosts behind. Its first write pauses each Cluster,
under the field manager "clusterctl". Refusing that write stops it before anything has changed.
The second policy finds a Cluster that has nothing of Berth's but machines.
*/}}
{{- range $name := list "berth-no-move" "berth-no-move-of-machines" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" $ "name" $name) }}
spec:
  {{- if eq $name "berth-no-move-of-machines" }}
  # With Fail, removing Berth's CRDs would block every change of a Cluster.
  failurePolicy: Ignore
  paramKind: {apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: BerthMachine}
  {{- end }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [UPDATE], resources: [clusters]}
  matchConditions:
    - name: clusterctl-pauses-it
      expression: >-
        object.?spec.?paused.orValue(false) && !oldObject.?spec.?paused.orValue(false) &&
        dyn(object.metadata).?managedFields.orValue([]).exists(m,
          m.?manager.orValue('') == 'clusterctl' && m.?fieldsV1[?'f:spec'][?'f:paused'].hasValue())
  validations:
    - reason: Forbidden
      {{- if eq $name "berth-no-move" }}
      expression: >-
        object.spec.?controlPlaneRef.?kind.orValue('') != 'BerthControlPlane' && object.spec.?infrastructureRef.?kind.orValue('') != 'BerthCluster'
      {{- else }}
      expression: params.metadata.?labels[?'cluster.x-k8s.io/cluster-name'].orValue('') != object.metadata.name
      {{- end }}
      messageExpression: >-
        'clusterctl move cannot carry the data, keys and hosts of Cluster ' + object.metadata.name + ', which Berth keeps in this management cluster. ' +
        'Nothing was moved or deleted. To move it, run berth backup here and berth restore there; see docs/tasks/cluster-api.md'
{{- end }}
---
# Cluster API would delete the Machines, and so reset their hosts, before it came to the tenant.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "berth.policy" (dict "root" . "name" "berth-protected-cluster") }}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: berth.dev/v1alpha1, kind: TenantCluster}
  matchConstraints:
    resourceRules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], operations: [DELETE], resources: [clusters]}
  validations:
    - expression: >-
        params.metadata.name != oldObject.metadata.name || !params.spec.?deletionProtection.orValue(false) ||
        !params.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'BerthControlPlane')
      messageExpression: "'TenantCluster ' + params.metadata.name + ' of this Cluster is protected; set its spec.deletionProtection to false first'"
      reason: Forbidden
{{- range $name := list "berth-no-move" "berth-no-move-of-machines" "berth-protected-cluster" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "berth.policy" (dict "root" $ "name" $name) }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
  {{- if ne $name "berth-no-move" }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  {{- end }}
{{- end }}
