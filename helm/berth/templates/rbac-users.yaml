apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-view
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregate }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters, tenantclusters/status, tenantclusters/scale, datastores, tenantbackups, tenantrestores, hosts, nodepools, nodepools/scale,
      fleetrollouts, tenantpolicies, deletedtenants, tenanttemplates, tenantpools, tenantpools/scale, tenantclaims, tenantaccesses]
    verbs: [get, list, watch]
---
# It gives no right to a status, a DataStore, a rollout, a template, a policy or a Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-edit
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    {{- if .Values.rbac.aggregateEdit }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    {{- end }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters, tenantclusters/scale, tenantbackups, tenantrestores, hosts, nodepools, nodepools/scale,
      tenantpools, tenantpools/scale, tenantclaims, tenantaccesses]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [berth.dev]
    resources: [deletedtenants]
    verbs: [get, list, watch, update, patch]
  # No such subresource is served. It lifts the limit of berth-team from those who hold both roles.
  - apiGroups: [berth.dev]
    resources: [tenantclusters/all-fields]
    verbs: [update]
---
# For a RoleBinding. The operator also lets its subjects read their policies and templates, and the kubeconfigs of their claims and accesses.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-team
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters, tenantclusters/scale, nodepools, nodepools/scale, tenantpools, tenantpools/scale, tenantclaims, tenantaccesses]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [berth.dev]
    resources: [deletedtenants]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [berth.dev]
    resources: [tenantbackups, tenantrestores, hosts]
    verbs: [get, list, watch]
  # For berth describe and berth logs.
  - apiGroups: [""]
    resources: [events, pods, pods/log]
    verbs: [get, list, watch]
  # No such subresource is served. The admission policy berth-team-fields keeps whoever has this right to the fields that name no Secret and let nobody in.
  - apiGroups: [berth.dev]
    resources: [tenantclusters/team-fields]
    verbs: [update]
---
# No such subresource is served. The admission policy berth-quota asks for this right.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-raise-quota
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters/quota]
    verbs: [update]
---
# Nor is this one. The admission policy berth-limits asks for it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-outlast-ttl
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [berth.dev]
    resources: [tenantclusters/ttl]
    verbs: [update]
