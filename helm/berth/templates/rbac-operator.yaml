apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-operator
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters, datastores, tenantbackups, tenantrestores, hosts, nodepools, fleetrollouts, tenantpolicies,
      tenanttemplates, tenantpools, tenantclaims, tenantaccesses]
    verbs: [get, list, watch, patch]
  - apiGroups: [berth.dev]
    resources: [tenantclusters/status, datastores/status, tenantbackups/status, tenantrestores/status, hosts/status, nodepools/status,
      fleetrollouts/status, tenantpolicies/status, tenanttemplates/status, tenantpools/status, tenantclaims/status, tenantaccesses/status]
    verbs: [patch]
  # What is kept of a deleted tenant.
  - apiGroups: [berth.dev]
    resources: [deletedtenants, deletedtenants/status, deletedtenants/finalizers]
    verbs: [get, list, watch, create, update, patch, delete]
  # A schedule makes and prunes backups.
  - apiGroups: [berth.dev]
    resources: [tenantbackups]
    verbs: [create, delete]
  # A restore makes a tenant that does not exist, a TenantPool or a BerthControlPlane makes and deletes its own, and a ttl ends one.
  - apiGroups: [berth.dev]
    resources: [tenantclusters]
    verbs: [create, delete]
  # Those tenants get a quota that the admission policy berth-quota has passed already.
  - apiGroups: [berth.dev]
    resources: [tenantclusters/quota]
    verbs: [update]
  # To decide who may read the metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # A template makes node pools, and deleting a tenant deletes them.
  - apiGroups: [berth.dev]
    resources: [nodepools]
    verbs: [create, delete]
  # A claim is deleted when its ttl ends.
  - apiGroups: [berth.dev]
    resources: [tenantclaims]
    verbs: [delete]
  # Some clusters ask for this before they accept an owner reference.
  - apiGroups: [berth.dev]
    resources: [tenantclusters/finalizers, hosts/finalizers, nodepools/finalizers, tenantpolicies/finalizers,
      tenantpools/finalizers, tenantclaims/finalizers, tenantaccesses/finalizers]
    verbs: [update]
  # To notice when Cluster API, or ClusterProfile, is installed.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [clusters.cluster.x-k8s.io, clusterprofiles.multicluster.x-k8s.io]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machines]
    verbs: [get, list, watch]
  # Deleting a Host deletes its Machine.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [delete]
  - apiGroups: [controlplane.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
    resources: [berthcontrolplanes, berthclusters, berthmachines]
    verbs: [get, list, watch, patch]
  - apiGroups: [controlplane.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
    resources: [berthcontrolplanes/status, berthclusters/status, berthmachines/status]
    verbs: [patch]
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [berthcontrolplanes/finalizers]
    verbs: [update]
  {{- if .Values.dataStore.create }}
  - apiGroups: [berth.dev]
    resources: [datastores]
    verbs: [create]
  {{- end }}
  # What a tenant is made of, in whichever namespace it is.
  - apiGroups: [""]
    resources: [secrets, services]
    verbs: &own [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: *own
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: *own
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: *own
  # A policy selects namespaces, and keeps a quota in each.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: *own
  - apiGroups: [""]
    resources: [resourcequotas/status]
    verbs: [patch]
  - apiGroups: [multicluster.x-k8s.io]
    resources: [clusterprofiles]
    verbs: *own
  - apiGroups: [multicluster.x-k8s.io]
    resources: [clusterprofiles/status]
    verbs: [patch]
  # A host's identity and heartbeat. The admission policy berth-operator-tokens keeps accounts and tokens to hosts, and roles to hosts and teams.
  # The operator's own election uses a Lease too.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: *own
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: *own
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: *own
  # A changed annotation makes the kubelet refresh a pod's Secret at once, so a revocation takes seconds.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch]
  # A ReplicaSet keeps the first refusal of a pod for ever. Without that condition, it tries again.
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list]
  - apiGroups: [apps]
    resources: [replicasets/status]
    verbs: [patch]
  # To read the manifests and audit policies that tenants name, and notice when they change.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
  # To check a policy's default.
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get]
  # The disks of nodes that are pods or microVMs, and the volumes of managed stores.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  # To find an address for a NodePort tenant, and the zone in which a pod or a microVM runs.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  # Managed stores.
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  # Leader election.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: berth-operator
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- include "berth.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: berth-operator}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
