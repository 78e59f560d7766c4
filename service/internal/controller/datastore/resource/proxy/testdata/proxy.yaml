- metadata:
    labels:
      app.kubernetes.io/component: store-proxy
      berth.dev/datastore-id: fjwmoedflqthwnip
    name: proxy-main-fjwmoedflqthwnip
    namespace: berth
  spec:
    replicas: 2
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: store-proxy
        berth.dev/datastore-id: fjwmoedflqthwnip
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          berth.dev/files: dwh4ntvr7fgggjww2ved2jmpzm
        labels:
          app.kubernetes.io/component: store-proxy
          app.kubernetes.io/managed-by: berth
          berth.dev/datastore-id: fjwmoedflqthwnip
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: store-proxy
                    berth.dev/datastore-id: fjwmoedflqthwnip
                topologyKey: kubernetes.io/hostname
              weight: 50
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: store-proxy
                    berth.dev/datastore-id: fjwmoedflqthwnip
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        automountServiceAccountToken: false
        containers:
        - command:
          - /berth
          - store-proxy
          - --files=/etc/berth
          - --endpoints=https://etcd.example.com:2379
          env:
          - name: GOMEMLIMIT
            value: "805306368"
          image: berth:1
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: 8080
              scheme: HTTP
            periodSeconds: 20
            timeoutSeconds: 5
          name: proxy
          ports:
          - containerPort: 2379
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /readyz
              port: 8080
              scheme: HTTP
            periodSeconds: 1
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 25m
              memory: 64Mi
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
          - mountPath: /tmp
            name: lists
        enableServiceLinks: false
        priorityClassName: berth-store
        securityContext:
          fsGroup: 65532
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 70
        tolerations:
        - effect: NoExecute
          key: node.kubernetes.io/not-ready
          operator: Exists
          tolerationSeconds: 30
        - effect: NoExecute
          key: node.kubernetes.io/unreachable
          operator: Exists
          tolerationSeconds: 30
        volumes:
        - name: files
          secret:
            defaultMode: 288
            secretName: proxy-main-fjwmoedflqthwnip
        - emptyDir: {}
          name: lists
  status: {}
- metadata:
    name: proxy-main-fjwmoedflqthwnip
    namespace: berth
  spec:
    egress:
    - ports:
      - port: 53
        protocol: UDP
      - port: 53
        protocol: TCP
    - ports:
      - port: 5353
        protocol: UDP
      - port: 5353
        protocol: TCP
      to:
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: openshift-dns
    - ports:
      - port: 2379
        protocol: TCP
      to:
      - podSelector:
          matchLabels:
            app.kubernetes.io/component: etcd
            berth.dev/datastore-id: fjwmoedflqthwnip
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: berth
        podSelector:
          matchLabels:
            app.kubernetes.io/component: store-proxy
    ingress:
    - from:
      - namespaceSelector: {}
        podSelector:
          matchExpressions:
          - key: berth.dev/tenant-id
            operator: Exists
          matchLabels:
            app.kubernetes.io/component: control-plane
      - podSelector:
          matchLabels:
            app.kubernetes.io/component: operator
            app.kubernetes.io/name: berth
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: berth
        podSelector:
          matchLabels:
            app.kubernetes.io/component: store-proxy
      ports:
      - port: 2379
        protocol: TCP
    podSelector:
      matchLabels:
        app.kubernetes.io/component: store-proxy
        berth.dev/datastore-id: fjwmoedflqthwnip
    policyTypes:
    - Ingress
    - Egress
