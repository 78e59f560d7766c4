{{- $image := include "berth.image" . }}
{{- $pullSecrets := list }}
{{- range .Values.imagePullSecrets }}
{{- $pullSecrets = append $pullSecrets .name }}
{{- end }}
{{- $platform := .Values.platform | default dict }}
{{- $onNodes := dig "loadBalancerOnNodes" "auto" $platform | toString | replace "auto" (contains "k3s" .Capabilities.KubeVersion.Version | toString) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: operator
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels:
      {{- include "berth.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "berth.selector" . | nindent 8 }}
      {{- with .Values.operator.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: berth
      priorityClassName: {{ .Values.operator.priorityClassName | default "berth-operator" | quote }}
      enableServiceLinks: false
      {{- include "berth.podSecurity" . | nindent 6 }}
      containers:
        - name: operator
          image: {{ $image | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            {{- range $flag, $value := dict
              "namespace" .Release.Namespace
              "workers" .Values.operator.workers
              "concurrent-starts" (.Values.operator.concurrentStarts | default 4)
              "failed-after" .Values.operator.failedAfter
              "deletion-grace-period" (dig "deletion" "gracePeriod" "7d" .Values.AsMap)
              "debug" .Values.operator.debug
              "image" $image
              "image-pull-policy" .Values.image.pullPolicy
              "image-pull-secrets" (join "," $pullSecrets)
              "image-registry" .Values.imageRegistry
              "etcd-image" .Values.images.etcd
              "coredns-image" .Values.images.coreDNS
              "konnectivity-server-image" .Values.images.konnectivityServer
              "konnectivity-agent-image" .Values.images.konnectivityAgent
              "versions" (join "," .Values.versions)
              "endpoint-host" .Values.endpoint.host
              "assigned-user-ids" (include "berth.assignedUserIDs" .)
              "load-balancer-on-nodes" $onNodes
              "host-mirror" .Values.hosts.mirror
              "blocked-ranges" (join "," .Values.networkPolicy.blockedRanges)
              "default-store" .Values.dataStore.create
              "default-store-replicas" .Values.dataStore.replicas
              "default-store-size" .Values.dataStore.size
              "default-store-class" .Values.dataStore.storageClassName }}
            - {{ printf "--%s=%v" $flag $value | quote }}
            {{- end }}
            {{- $workers := .Values.workers | default dict }}
            {{- range $flag, $value := dict
              "pod-image" (dig "pods" "image" "" $workers)
              "runtime-class" (dig "pods" "runtimeClassName" "" $workers)
              "user-namespaces" (dig "pods" "userNamespaces" false $workers)
              "microvm-image" (dig "microVMs" "image" "" $workers)
              "kvm-resource" (dig "microVMs" "kvmResource" "" $workers)
              "kvm-group" (dig "microVMs" "kvmGroup" 0 $workers | int64)
              "allowed-ranges" (join "," $workers.allowedRanges)
              "registry-mirrors" (ternary "" (toJson $workers.registryMirrors) (empty $workers.registryMirrors))
              "node-selector" (ternary "" (toJson $workers.nodeSelector) (empty $workers.nodeSelector))
              "tolerations" (ternary "" (toJson $workers.tolerations) (empty $workers.tolerations)) }}
            {{- if $value }}
            - {{ printf "--worker-%s=%v" $flag $value | replace "$" "$$" | quote }}
            {{- end }}
            {{- end }}
            {{- with include "berth.gateway" . | fromJson }}
            - --gateway-domain={{ .domain }}
            - --gateway-port={{ .port }}
            - --gateway-hides-sources={{ .hidesSources }}
            - {{ printf "--gateway-node-image=%s" .nodeImage | quote }}
            {{- end }}
            {{- with .Values.costLabels }}
            - {{ printf "--cost-labels=%s" (join "," .) | quote }}
            {{- end }}
            {{- $monitoring := .Values.monitoring | default dict }}
            {{- if dig "tenants" "enabled" false $monitoring }}
            - --tenant-metrics-interval={{ dig "tenants" "interval" "1m" $monitoring }}
            {{- end }}
          {{- with .Values.operator.env }}
          env:
            {{- range $name, $value := . }}
            - name: {{ $name | quote }}
              value: {{ kindIs "float64" $value | ternary (int64 $value) $value | toString | replace "$" "$$" | quote }}
            {{- end }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.operator.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- range $field, $value := pick .Values.operator "nodeSelector" "affinity" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      tolerations:
        {{- range .Values.operator.tolerations }}
        - {{ toJson . }}
        {{- end }}
        # No status is kept current while the operator's node is lost.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "berth.selector" . | nindent 14 }}
