{{- define "berth.dashboardMetadata" -}}
metadata:
  name: berth-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: dashboard
{{- end }}

{{- if dig "dashboard" "enabled" false .Values.AsMap }}
{{- /* helm upgrade --reuse-values does not bring the defaults of values.yaml. */}}
{{- $d := mergeOverwrite (dict "replicas" 1 "service" (dict "type" "ClusterIP")
  "resources" (dict "requests" (dict "cpu" "10m" "memory" "64Mi") "limits" (dict "memory" "1Gi"))) (deepCopy .Values.dashboard) }}
{{- if and $d.plainHTTP $d.tlsSecretName }}
{{- fail "dashboard.plainHTTP uses no certificate; turn it off, or empty dashboard.tlsSecretName" }}
{{- end }}
{{- if and $d.plainHTTP (ne $d.service.type "ClusterIP") }}
{{- fail "dashboard.plainHTTP would send viewers' tokens in clear from outside the cluster; turn it off, or set dashboard.service.type to ClusterIP" }}
{{- end }}
{{- $selector := dict "app.kubernetes.io/name" "berth" "app.kubernetes.io/component" "dashboard" | toJson }}
{{- $scheme := $d.plainHTTP | default false | ternary "http" "https" }}
apiVersion: apps/v1
kind: Deployment
{{ include "berth.dashboardMetadata" . }}
spec:
  replicas: {{ $d.replicas }}
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels: {{ $selector }}
    spec:
      serviceAccountName: berth-dashboard
      enableServiceLinks: false
      {{- include "berth.podSecurity" . | nindent 6 }}
      containers:
        - name: dashboard
          image: {{ include "berth.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - dashboard
            - --shared
            - --all-namespaces
            - --address=
            - --port=8443
            {{- if $d.plainHTTP }}
            - --plain-http
            {{- else if $d.tlsSecretName }}
            - --tls-cert-file=/tls/tls.crt
            - --tls-key-file=/tls/tls.key
            {{- end }}
          ports:
            - {name: page, containerPort: 8443}
          # There is no liveness probe, which a flood of connections could fail.
          readinessProbe:
            httpGet: {path: /icon.svg, port: page, scheme: {{ upper $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $d.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      {{- with $d.tlsSecretName }}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: {{ quote . }}}}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with $d.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $d.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
---
apiVersion: v1
kind: Service
{{ include "berth.dashboardMetadata" . }}
  {{- with $d.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ $d.service.type }}
  selector: {{ $selector }}
  ports:
    - {name: {{ $scheme }}, appProtocol: {{ $scheme }}, port: {{ eq $scheme "http" | ternary 80 443 }}, targetPort: page}
{{- end }}
