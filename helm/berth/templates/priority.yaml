{{- /* The classes stay on uninstall: no pod that names a missing class can be created. */}}
{{- range list
  (dict "name" "berth-store" "value" 1000000 "preemption" "PreemptLowerPriority" "for" "The gateway, and the members and proxies of Berth's stores, on which all tenants depend.")
  (dict "name" "berth-operator" "value" 900000 "preemption" "PreemptLowerPriority" "for" "Berth's operator.")
  (dict "name" "berth-control-plane" "value" 100000 "preemption" "Never" "for" "Tenants' control planes. A new tenant evicts no other pod.") }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ .name }}
  annotations:
    helm.sh/resource-policy: keep
  labels:
    {{- include "berth.labels" $ | nindent 4 }}
value: {{ .value }}
preemptionPolicy: {{ .preemption }}
description: {{ .for | quote }}
{{- end }}
