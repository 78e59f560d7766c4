- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: berth:coredns
  rules:
  - apiGroups:
    - ""
    resources:
    - endpoints
    - namespaces
    - pods
    - services
    verbs:
    - list
    - watch
  - apiGroups:
    - discovery.k8s.io
    resources:
    - endpointslices
    verbs:
    - list
    - watch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: berth:coredns
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: berth:coredns
  subjects:
  - kind: ServiceAccount
    name: coredns
    namespace: kube-system
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: coredns
    namespace: kube-system
- apiVersion: v1
  data:
    Corefile: |
      .:53 {
          errors
          health {
              lameduck 5s
          }
          ready
          kubernetes cluster.local in-addr.arpa ip6.arpa {
              pods insecure
              fallthrough in-addr.arpa ip6.arpa
              ttl 30
          }
          prometheus :9153
          forward . /etc/resolv.conf
          cache 30
          loop
          loadbalance
      }
  kind: ConfigMap
  metadata:
    name: coredns
    namespace: kube-system
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      k8s-app: kube-dns
    name: kube-dns
    namespace: kube-system
  spec:
    clusterIP: fd00:20::a
    ports:
    - name: dns
      port: 53
      protocol: UDP
      targetPort: 53
    - name: dns-tcp
      port: 53
      protocol: TCP
      targetPort: 53
    - name: metrics
      port: 9153
      protocol: TCP
      targetPort: 9153
    selector:
      k8s-app: kube-dns
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      k8s-app: kube-dns
    name: coredns
    namespace: kube-system
  spec:
    replicas: 2
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        k8s-app: kube-dns
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          berth.dev/template: gyhi2zjklp3h2fcjfexjb72f2g
        labels:
          k8s-app: kube-dns
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    k8s-app: kube-dns
                topologyKey: kubernetes.io/hostname
              weight: 50
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    k8s-app: kube-dns
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        automountServiceAccountToken: true
        containers:
        - args:
          - -conf
          - /etc/coredns/Corefile
          image: example.com/coredns:v1
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /health
              port: 8080
              scheme: HTTP
            periodSeconds: 20
            timeoutSeconds: 5
          name: coredns
          readinessProbe:
            failureThreshold: 5
            httpGet:
              path: /ready
              port: 8181
              scheme: HTTP
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 70Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              add:
              - NET_BIND_SERVICE
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/coredns
            name: config
            readOnly: true
        dnsPolicy: Default
        enableServiceLinks: false
        nodeSelector:
          kubernetes.io/os: linux
        priorityClassName: system-cluster-critical
        securityContext:
          fsGroup: 65532
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
          sysctls:
          - name: net.ipv4.ip_unprivileged_port_start
            value: "53"
        serviceAccountName: coredns
        tolerations:
        - key: CriticalAddonsOnly
          operator: Exists
        volumes:
        - configMap:
            name: coredns
          name: config
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: kube-proxy
    namespace: kube-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: berth:kube-proxy
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: system:node-proxier
  subjects:
  - kind: ServiceAccount
    name: kube-proxy
    namespace: kube-system
- apiVersion: v1
  data:
    config.conf: |
      apiVersion: kubeproxy.config.k8s.io/v1alpha1
      clientConnection:
        kubeconfig: /var/lib/kube-proxy/kubeconfig.conf
      clusterCIDR: fd00:10::/56
      kind: KubeProxyConfiguration
    kubeconfig.conf: |
      apiVersion: v1
      clusters:
      - cluster:
          certificate-authority: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
          server: https://[2001:db8::1]:30443
        name: local
      contexts:
      - context:
          cluster: local
          user: local
        name: local
      current-context: local
      kind: Config
      users:
      - name: local
        user:
          tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
  kind: ConfigMap
  metadata:
    name: kube-proxy
    namespace: kube-system
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    labels:
      k8s-app: kube-proxy
    name: kube-proxy
    namespace: kube-system
  spec:
    selector:
      matchLabels:
        k8s-app: kube-proxy
    template:
      metadata:
        annotations:
          berth.dev/template: bmifkqxlxozs3smactpus4v2cz
        labels:
          k8s-app: kube-proxy
      spec:
        containers:
        - command:
          - /usr/local/bin/kube-proxy
          - --config=/var/lib/kube-proxy/config.conf
          - --hostname-override=$(NODE_NAME)
          env:
          - name: NODE_NAME
            valueFrom:
              fieldRef:
                fieldPath: spec.nodeName
          image: registry.k8s.io/kube-proxy:v1.34.3
          imagePullPolicy: IfNotPresent
          name: kube-proxy
          resources: {}
          securityContext:
            privileged: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /var/lib/kube-proxy
            name: config
          - mountPath: /run/xtables.lock
            name: lock
          - mountPath: /lib/modules
            name: modules
            readOnly: true
        hostNetwork: true
        nodeSelector:
          kubernetes.io/os: linux
        priorityClassName: system-node-critical
        serviceAccountName: kube-proxy
        tolerations:
        - operator: Exists
        volumes:
        - configMap:
            name: kube-proxy
          name: config
        - hostPath:
            path: /run/xtables.lock
            type: FileOrCreate
          name: lock
        - hostPath:
            path: /lib/modules
          name: modules
    updateStrategy: {}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: berth:tunnel
  rules:
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: berth:tunnel
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: berth:tunnel
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: berth-tunnel
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: konnectivity-agent
    namespace: kube-system
- apiVersion: v1
  data:
    tunnel-ca.crt: PHR1bm5lbC1jYS5jcnQ+
  kind: Secret
  metadata:
    name: konnectivity-agent
    namespace: kube-system
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    labels:
      k8s-app: konnectivity-agent
    name: konnectivity-agent
    namespace: kube-system
  spec:
    selector:
      matchLabels:
        k8s-app: konnectivity-agent
    template:
      metadata:
        annotations:
          berth.dev/template: bh3xnskrtxeyyupoeihblho4gx
        labels:
          k8s-app: konnectivity-agent
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - /proxy-agent
          - --proxy-server-host=2001:db8::1
          - --proxy-server-port=30132
          - --ca-cert=/etc/berth/tunnel-ca.crt
          - --service-account-token-path=/var/run/secrets/tunnel/token
          - --agent-identifiers=host=$(HOST_IP)
          - --sync-forever=true
          - --sync-interval=2s
          - --sync-interval-cap=5s
          - --keepalive-time=35s
          - --health-server-host=127.242.71.229
          - --health-server-port=8093
          - --admin-server-port=8094
          - --admin-bind-address=127.242.71.229
          env:
          - name: HOST_IP
            valueFrom:
              fieldRef:
                fieldPath: status.hostIP
          image: example.com/proxy-agent:v1
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              host: 127.242.71.229
              path: /healthz
              port: 8093
              scheme: HTTP
            periodSeconds: 10
            timeoutSeconds: 5
          name: konnectivity-agent
          readinessProbe:
            failureThreshold: 3
            httpGet:
              host: 127.242.71.229
              path: /readyz
              port: 8093
              scheme: HTTP
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 5m
              memory: 24Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/berth
            name: files
            readOnly: true
          - mountPath: /var/run/secrets/tunnel
            name: token
            readOnly: true
        enableServiceLinks: false
        hostNetwork: true
        nodeSelector:
          kubernetes.io/os: linux
        priorityClassName: system-node-critical
        securityContext:
          fsGroup: 65532
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: konnectivity-agent
        terminationGracePeriodSeconds: 2
        tolerations:
        - operator: Exists
        volumes:
        - name: files
          secret:
            defaultMode: 288
            secretName: konnectivity-agent
        - name: token
          projected:
            sources:
            - serviceAccountToken:
                audience: berth-tunnel
                expirationSeconds: 3600
                path: token
    updateStrategy:
      rollingUpdate:
        maxSurge: 100%
        maxUnavailable: 0
      type: RollingUpdate
