{{- /* An upgrade with --reuse-values from a chart without these values gets none of their defaults, so each is repeated here. */}}
{{- $values := .Values.monitoring | default dict }}
{{- $labels := include "berth.labels" . | fromYaml }}

{{- if dig "serviceMonitor" "enabled" false $values }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: berth
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge dict $labels (dig "serviceMonitor" "labels" dict $values) | toJson }}
spec:
  selector:
    matchLabels:
      {{- include "berth.selector" . | nindent 6 }}
  # With honorLabels, namespace and pod stay the tenant's. No tenant chooses a label.
  endpoints:
    - port: http
      path: /metrics
      honorLabels: true
      interval: {{ dig "serviceMonitor" "interval" "30s" $values }}
      authorization: {credentials: {name: berth-metrics, key: token}}
    {{- if dig "tenants" "enabled" false $values }}
    - port: http
      path: /metrics/tenants
      honorLabels: true
      interval: {{ dig "tenants" "interval" "1m" $values }}
      # Without a label of its own, this target would write the same series "up" as the first.
      relabelings: [{action: replace, targetLabel: metrics_path, replacement: /metrics/tenants}]
      authorization: {credentials: {name: berth-metrics, key: token}}
    {{- end }}
{{- end }}

{{- if dig "rules" "enabled" false $values }}
{{- $disabled := dig "rules" "disabled" list $values }}
{{- $groups := list }}
{{- $names := list }}
{{- range $group := (.Files.Get "files/alerts.yaml" | fromYaml).groups }}
{{- $rules := list }}
{{- range $group.rules }}
{{- $names = append $names .alert }}
{{- if not (has .alert $disabled) }}
{{- $_ := set .annotations "runbook_url" (print (dig "rules" "runbookURL" "docs/troubleshooting.md" $values) .annotations.runbook_url) }}
{{- $_ := set . "labels" (merge .labels (dig "rules" "alertLabels" dict $values)) }}
{{- $rules = append $rules . }}
{{- end }}
{{- end }}
{{- if $rules }}
{{- $groups = append $groups (set $group "rules" $rules) }}
{{- end }}
{{- end }}
{{- range $disabled }}
{{- if not (has . $names) }}
{{- fail (printf "monitoring.rules.disabled: there is no alert %q; there are %s" . (join ", " $names)) }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: berth
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge dict $labels (dig "rules" "labels" dict $values) | toJson }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}

{{- if dig "grafana" "enabled" false $values }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-grafana
  namespace: {{ dig "grafana" "namespace" "" $values | default .Release.Namespace | quote }}
  labels: {{ merge dict $labels (dig "grafana" "labels" dict $values) (dict "grafana_dashboard" "1") | toJson }}
  annotations: {{ dig "grafana" "annotations" dict $values | toJson }}
data:
  berth.json: |
    {{- .Files.Get "files/grafana.json" | nindent 4 }}
{{- end }}
