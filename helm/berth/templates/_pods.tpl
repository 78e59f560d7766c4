{{- define "berth.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion | toJson | trimAll "\"" }}
{{- end }}

{{- define "berth.assignedUserIDs" -}}
{{ dig "platform" "assignedUserIDs" "auto" .Values.AsMap | toString | replace "auto" (.Capabilities.APIVersions.Has "security.openshift.io/v1" | toString) }}
{{- end }}

{{- define "berth.podSecurity" -}}
securityContext:
  runAsNonRoot: true
  {{- if eq (include "berth.assignedUserIDs" .) "false" }}
  runAsUser: 65532
  runAsGroup: 65532
  {{- end }}
  seccompProfile: {type: RuntimeDefault}
{{- end }}
