{{- with include "berth.gateway" . | fromJson }}
{{- $selector := dict "app.kubernetes.io/name" "berth" "app.kubernetes.io/component" "gateway" | toJson }}
{{- /* A load balancer is slower than kube-proxy to drop a pod. */}}
{{- $stopDelay := and (ne .service.type "LoadBalancer") (not .tlsRoute.enabled) | ternary 5 30 }}
apiVersion: apps/v1
kind: Deployment
{{ include "berth.gatewayMetadata" $ }}
spec:
  replicas: {{ .replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels: {{ $selector }}
    spec:
      serviceAccountName: berth-gateway
      priorityClassName: berth-store
      enableServiceLinks: false
      # A pod that stops drains its connections for up to five minutes.
      terminationGracePeriodSeconds: {{ add $stopDelay 310 }}
      {{- include "berth.podSecurity" $ | nindent 6 }}
      containers:
        - name: gateway
          image: {{ include "berth.image" $ | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            - gateway
            - --domain={{ .domain }}
            - {{ printf "--proxy-protocol-from=%s" (join "," .proxyProtocolFrom) | quote }}
          ports:
            - {name: tls, containerPort: 8443}
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: {{ $stopDelay }}}
          resources: {{ toJson .resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      {{- with $.Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with .nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      tolerations:
        {{- range .tolerations }}
        - {{ toJson . }}
        {{- end }}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $selector }}
---
apiVersion: v1
kind: Service
{{ include "berth.gatewayMetadata" $ }}
  {{- with .service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .service.type }}
  {{- if ne .service.type "ClusterIP" }}
  externalTrafficPolicy: {{ .service.externalTrafficPolicy }}
  {{- end }}
  {{- with .service.loadBalancerClass }}
  loadBalancerClass: {{ quote . }}
  {{- end }}
  ipFamilyPolicy: PreferDualStack
  selector: {{ $selector }}
  ports:
    - name: tls
      port: {{ .service.port }}
      targetPort: tls
      {{- if eq .service.type "NodePort" }}
      nodePort: {{ .service.nodePort }}
      {{- end }}
{{- if gt (int .replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "berth.gatewayMetadata" $ }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ $selector }}
{{- end }}
{{- if .tlsRoute.enabled }}
---
apiVersion: gateway.networking.k8s.io/{{ $.Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/TLSRoute" | ternary "v1" "v1alpha2" }}
kind: TLSRoute
{{ include "berth.gatewayMetadata" $ }}
spec:
  parentRefs: {{ toJson .tlsRoute.parentRefs }}
  hostnames: ["*.{{ .domain }}"]
  rules:
    - backendRefs:
        - {name: berth-gateway, port: {{ .service.port }}}
{{- end }}
{{- end }}
