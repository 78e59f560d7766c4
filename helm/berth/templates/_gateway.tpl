{{- /* The gateway's values as JSON, with what follows from them. It is empty unless the gateway is on. */}}
{{- define "berth.gateway" -}}
{{- $given := .Values.gateway | default dict }}
{{- if $given.enabled }}
{{- /* helm upgrade --reuse-values does not bring the defaults of values.yaml. */}}
{{- $g := mergeOverwrite (dict "replicas" 2 "nodeImage" "" "proxyProtocolFrom" list "tlsRoute" dict
  "service" (dict "type" "LoadBalancer" "port" 443 "nodePort" 30443 "externalTrafficPolicy" "Local")
  "resources" (dict "requests" (dict "cpu" "25m" "memory" "64Mi") "limits" (dict "memory" "1Gi"))) (deepCopy $given) }}
{{- $domain := required "gateway.domain is empty; set it to the domain whose wildcard record leads to the gateway, such as clusters.example.com" $g.domain }}
{{- if and $g.tlsRoute.enabled (not $g.tlsRoute.parentRefs) }}
{{- fail "gateway.tlsRoute.parentRefs is empty; name the Gateway whose listener is to lead here, as [{name: ..., namespace: ...}]" }}
{{- end }}
{{- $direct := and (ne $g.service.type "ClusterIP") (eq $g.service.externalTrafficPolicy "Local") (not $g.tlsRoute.enabled) }}
{{- $_ := set $g "domain" ($domain | lower | trimPrefix "*" | trimAll ".") }}
{{- $_ = set $g "port" ($g.port | default (eq $g.service.type "NodePort" | ternary $g.service.nodePort $g.service.port)) }}
{{- $_ = set $g "hidesSources" (not (or $direct $g.proxyProtocolFrom)) }}
{{- toJson $g }}
{{- else -}}
{}
{{- end }}
{{- end }}

{{- define "berth.gatewayMetadata" -}}
metadata:
  name: berth-gateway
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: gateway
{{- end }}
