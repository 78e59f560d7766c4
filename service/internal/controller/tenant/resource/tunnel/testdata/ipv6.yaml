- metadata:
    annotations:
      berth.dev/applied: u4esdm77apqdqeyujemt73g5fm
      berth.dev/inputs: ca.crt=mljpuq6u components=k7ijq6vi hosts=fs6knf5c network=5qsevr7f
        service=3apu4uzw spec=sfoz5fbz trust=s6ett7tk tunnel=5ccgziei tunnel-ca.crt=wt7rwm7f
        tunnel-client.crt=fjx6qk7m tunnel-reviewer.crt=xpaogcsq tunnel-server.crt=z3ckfjxb
    labels:
      app.kubernetes.io/component: tunnel
      app.kubernetes.io/managed-by: berth
      berth.dev/tenant-id: ceer4cis3z7h
    name: demo-ceer4cis3z7h-tunnel
    namespace: team
    ownerReferences:
    - apiVersion: berth.dev/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: TenantCluster
      name: demo
      uid: uid:team/demo
    resourceVersion: "1"
  spec:
    replicas: 1
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: tunnel
        berth.dev/tenant-id: ceer4cis3z7h
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          berth.dev/template: maz2s35fwmiwiflfj4qx65nfub
        labels:
          app.kubernetes.io/component: tunnel
          app.kubernetes.io/managed-by: berth
          berth.dev/tenant-id: ceer4cis3z7h
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: tunnel
                    berth.dev/tenant-id: ceer4cis3z7h
                topologyKey: kubernetes.io/hostname
              weight: 50
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: tunnel
                    berth.dev/tenant-id: ceer4cis3z7h
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        automountServiceAccountToken: false
        containers:
        - command:
          - /proxy-server
          - --mode=http-connect
          - --server-id=$(POD_NAME)
          - --proxy-strategies=destHost,default
          - --server-port=8131
          - --server-ca-cert=/etc/berth/tunnel-ca.crt
          - --server-cert=/etc/berth/tunnel-server.crt
          - --server-key=/etc/berth/tunnel-server.key
          - --agent-port=8132
          - --agent-namespace=kube-system
          - --agent-service-account=konnectivity-agent
          - --authentication-audience=berth-tunnel
          - --kubeconfig=/etc/berth/tunnel-reviewer.conf
          - --kubeconfig-qps=2500
          - --kubeconfig-burst=2500
          - --cluster-cert=/etc/berth/tunnel-server.crt
          - --cluster-key=/etc/berth/tunnel-server.key
          - --health-port=8134
          - --keepalive-time=15s
          env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                fieldPath: metadata.name
          image: example.com/proxy-server:v1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: 8134
              scheme: HTTP
            periodSeconds: 20
            timeoutSeconds: 5
          name: konnectivity-server
          readinessProbe:
            failureThreshold: 1
            httpGet:
              path: /readyz
              port: 8134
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
        enableServiceLinks: false
        priorityClassName: berth-control-plane
        securityContext:
          fsGroup: 65532
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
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
            secretName: demo-ceer4cis3z7h-tunnel
  status: {}
- metadata:
    annotations:
      berth.dev/applied: xiuspvobrchq7jctbuuj3h2age
    labels:
      app.kubernetes.io/managed-by: berth
      berth.dev/tenant-id: ceer4cis3z7h
    name: demo-ceer4cis3z7h-tunnel
    namespace: team
    ownerReferences:
    - apiVersion: berth.dev/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: TenantCluster
      name: demo
      uid: uid:team/demo
    resourceVersion: "1"
  spec:
    ipFamilyPolicy: PreferDualStack
    ports:
    - name: https
      nodePort: 30132
      port: 8132
      targetPort: 8132
    publishNotReadyAddresses: true
    selector:
      app.kubernetes.io/component: tunnel
      berth.dev/tenant-id: ceer4cis3z7h
    type: NodePort
  status:
    loadBalancer: {}
- metadata:
    annotations:
      berth.dev/applied: gxb4jjoktk34vfaz43a3ycykyl
    labels:
      app.kubernetes.io/managed-by: berth
      berth.dev/tenant-id: ceer4cis3z7h
    name: demo-ceer4cis3z7h-egress
    namespace: team
    ownerReferences:
    - apiVersion: berth.dev/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: TenantCluster
      name: demo
      uid: uid:team/demo
    resourceVersion: "1"
  spec:
    ports:
    - name: egress
      port: 8131
      targetPort: 8131
    selector:
      app.kubernetes.io/component: tunnel
      berth.dev/tenant-id: ceer4cis3z7h
  status:
    loadBalancer: {}
- data:
    ca.crt: PGNhLmNydD4=
    tunnel-ca.crt: PHR1bm5lbC1jYS5jcnQ+
    tunnel-reviewer.conf: YXBpVmVyc2lvbjogdjEKY2x1c3RlcnM6Ci0gY2x1c3RlcjoKICAgIGNlcnRpZmljYXRlLWF1dGhvcml0eTogL2V0Yy9iZXJ0aC9jYS5jcnQKICAgIHNlcnZlcjogaHR0cHM6Ly8xMC4wLjAuNzo2NDQzCiAgICB0bHMtc2VydmVyLW5hbWU6IGt1YmVybmV0ZXMKICBuYW1lOiBsb2NhbApjb250ZXh0czoKLSBjb250ZXh0OgogICAgY2x1c3RlcjogbG9jYWwKICAgIHVzZXI6IGxvY2FsCiAgbmFtZTogbG9jYWwKY3VycmVudC1jb250ZXh0OiBsb2NhbApraW5kOiBDb25maWcKdXNlcnM6Ci0gbmFtZTogbG9jYWwKICB1c2VyOgogICAgY2xpZW50LWNlcnRpZmljYXRlOiAvZXRjL2JlcnRoL3R1bm5lbC1yZXZpZXdlci5jcnQKICAgIGNsaWVudC1rZXk6IC9ldGMvYmVydGgvdHVubmVsLXJldmlld2VyLmtleQo=
    tunnel-reviewer.crt: PHR1bm5lbC1yZXZpZXdlci5jcnQ+
    tunnel-reviewer.key: PHR1bm5lbC1yZXZpZXdlci5rZXk+
    tunnel-server.crt: PHR1bm5lbC1zZXJ2ZXIuY3J0Pg==
    tunnel-server.key: PHR1bm5lbC1zZXJ2ZXIua2V5Pg==
  metadata:
    annotations:
      berth.dev/applied: jviohmbme5ik55skejef47skyg
    labels:
      app.kubernetes.io/managed-by: berth
      berth.dev/tenant-id: ceer4cis3z7h
    name: demo-ceer4cis3z7h-tunnel
    namespace: team
    ownerReferences:
    - apiVersion: berth.dev/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: TenantCluster
      name: demo
      uid: uid:team/demo
    resourceVersion: "1"
- metadata:
    annotations:
      berth.dev/applied: kqnhroc4mcd2v4enznhhlgj7us
    labels:
      app.kubernetes.io/managed-by: berth
      berth.dev/tenant-id: ceer4cis3z7h
    name: demo-ceer4cis3z7h-tunnel
    namespace: team
    ownerReferences:
    - apiVersion: berth.dev/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: TenantCluster
      name: demo
      uid: uid:team/demo
    resourceVersion: "1"
  spec:
    egress:
    - ports:
      - port: 6443
        protocol: TCP
      to:
      - podSelector:
          matchLabels:
            app.kubernetes.io/component: control-plane
            berth.dev/tenant-id: ceer4cis3z7h
    ingress:
    - ports:
      - port: 8132
        protocol: TCP
    - from:
      - podSelector:
          matchLabels:
            app.kubernetes.io/component: control-plane
            berth.dev/tenant-id: ceer4cis3z7h
      ports:
      - port: 8131
        protocol: TCP
    podSelector:
      matchLabels:
        app.kubernetes.io/component: tunnel
        berth.dev/tenant-id: ceer4cis3z7h
    policyTypes:
    - Ingress
    - Egress
