metadata:
  labels:
    app.kubernetes.io/component: control-plane
    berth.dev/tenant-id: ceer4cis3z7h
  name: demo-ceer4cis3z7h
  namespace: team
spec:
  replicas: 1
  revisionHistoryLimit: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: control-plane
      berth.dev/tenant-id: ceer4cis3z7h
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        berth.dev/hosts: api.example.com
        berth.dev/store: https://store-ceer4cis3z7h.berth-system.svc:2379
        berth.dev/template: fl6d3qtivijgtohj5fm43hppsk
        berth.dev/version: v1.34.3
        config.berth.dev/egress-selector-config-file: |
          apiVersion: apiserver.k8s.io/v1beta1
          egressSelections:
          - connection:
              proxyProtocol: HTTPConnect
              transport:
                tcp:
                  tlsConfig:
                    caBundle: /etc/berth/tunnel-ca.crt
                    clientCert: /etc/berth/tunnel-client.crt
                    clientKey: /etc/berth/tunnel-client.key
                  url: https://demo-ceer4cis3z7h-egress.team.svc:8131
            name: cluster
          - connection:
              proxyProtocol: HTTPConnect
              transport:
                tcp:
                  tlsConfig:
                    caBundle: /etc/berth/tunnel-ca.crt
                    clientCert: /etc/berth/tunnel-client.crt
                    clientKey: /etc/berth/tunnel-client.key
                  url: https://demo-ceer4cis3z7h-egress.team.svc:8131
            name: controlplane
          kind: EgressSelectorConfiguration
        kubectl.kubernetes.io/default-container: kube-apiserver
      labels:
        app.kubernetes.io/component: control-plane
        app.kubernetes.io/managed-by: berth
        berth.dev/tenant-id: ceer4cis3z7h
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: control-plane
                  berth.dev/tenant-id: ceer4cis3z7h
              topologyKey: kubernetes.io/hostname
            weight: 50
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: control-plane
                  berth.dev/tenant-id: ceer4cis3z7h
              topologyKey: topology.kubernetes.io/zone
            weight: 50
      automountServiceAccountToken: false
      containers:
      - command:
        - kube-apiserver
        - --advertise-address=$(POD_IP)
        - --endpoint-reconciler-type=none
        - --secure-port=6443
        - --tls-cert-file=/etc/berth/apiserver.crt
        - --tls-private-key-file=/etc/berth/apiserver.key
        - --service-cluster-ip-range=10.96.0.0/12
        - --etcd-servers=https://store-ceer4cis3z7h.berth-system.svc:2379
        - --etcd-prefix=/ceer4cis3z7h/1
        - --etcd-cafile=/etc/berth/store-ca.crt
        - --etcd-certfile=/etc/berth/store-client.crt
        - --etcd-keyfile=/etc/berth/store-client.key
        - --etcd-compaction-interval=876000h
        - --encryption-provider-config=/etc/berth/encryption.json
        - --client-ca-file=/etc/berth/client-cas.crt
        - --enable-bootstrap-token-auth=true
        - --enable-admission-plugins=NodeRestriction
        - --allow-privileged=true
        - --service-account-key-file=/etc/berth/sa.pub
        - --service-account-signing-key-file=/etc/berth/sa.key
        - --kubelet-client-certificate=/etc/berth/apiserver-kubelet-client.crt
        - --kubelet-client-key=/etc/berth/apiserver-kubelet-client.key
        - --kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname
        - --proxy-client-cert-file=/etc/berth/front-proxy-client.crt
        - --proxy-client-key-file=/etc/berth/front-proxy-client.key
        - --requestheader-client-ca-file=/etc/berth/front-proxy-ca.crt
        - --requestheader-allowed-names=front-proxy-client
        - --requestheader-username-headers=X-Remote-User
        - --requestheader-group-headers=X-Remote-Group
        - --requestheader-extra-headers-prefix=X-Remote-Extra-
        - --profiling=false
        - --shutdown-delay-duration=4s
        - --shutdown-watch-termination-grace-period=1s
        - --kubelet-certificate-authority=/etc/berth/ca.crt
        - --egress-selector-config-file=/etc/berth-config/egress-selector-config-file
        - --authorization-mode=Node,RBAC
        - --service-account-issuer=https://kubernetes.default.svc.cluster.local
        - --service-account-jwks-uri=https://kubernetes.default.svc.cluster.local/openid/v1/jwks
        env:
        - name: GOMEMLIMIT
          value: "15461882262"
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: registry.k8s.io/kube-apiserver:v1.34.3
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /livez?exclude=etcd
            port: 6443
            scheme: HTTPS
          initialDelaySeconds: 240
          periodSeconds: 20
          timeoutSeconds: 5
        name: kube-apiserver
        ports:
        - containerPort: 6443
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /readyz
            port: 6443
            scheme: HTTPS
          periodSeconds: 1
          timeoutSeconds: 5
        resources:
          limits:
            memory: 16Gi
          requests:
            cpu: 50m
            memory: 256Mi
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
        - mountPath: /etc/berth
          name: kube-apiserver
          readOnly: true
        - mountPath: /etc/berth-config
          name: config
          readOnly: true
      - command:
        - kube-controller-manager
        - --authentication-kubeconfig=/etc/berth/controller-manager.conf
        - --authorization-kubeconfig=/etc/berth/controller-manager.conf
        - --authentication-skip-lookup=true
        - --client-ca-file=/etc/berth/ca.crt
        - --tls-cert-file=/etc/berth/controller-manager.crt
        - --tls-private-key-file=/etc/berth/controller-manager.key
        - --leader-elect=true
        - --leader-elect-lease-duration=30s
        - --leader-elect-renew-deadline=25s
        - --leader-elect-retry-period=1s
        - --kubeconfig=/etc/berth/controller-manager.conf
        - --controllers=*,bootstrapsigner,tokencleaner
        - --use-service-account-credentials=true
        - --kube-api-burst=200
        - --service-account-private-key-file=/etc/berth/sa.key
        - --root-ca-file=/etc/berth/root-cas.crt
        - --cluster-signing-kubelet-client-cert-file=/etc/berth/signer.crt
        - --cluster-signing-kubelet-client-key-file=/etc/berth/ca.key
        - --cluster-signing-kubelet-serving-cert-file=/etc/berth/signer.crt
        - --cluster-signing-kubelet-serving-key-file=/etc/berth/ca.key
        - --cluster-signing-kube-apiserver-client-cert-file=/etc/berth/client-ca.crt
        - --cluster-signing-kube-apiserver-client-key-file=/etc/berth/client-ca.key
        - --profiling=false
        - --allocate-node-cidrs=true
        - --cluster-cidr=10.244.0.0/16
        - --service-cluster-ip-range=10.96.0.0/12
        env:
        - name: GOMEMLIMIT
          value: "7730941131"
        image: registry.k8s.io/kube-controller-manager:v1.34.3
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: 10257
            scheme: HTTPS
          initialDelaySeconds: 240
          periodSeconds: 20
          timeoutSeconds: 5
        name: kube-controller-manager
        ports:
        - containerPort: 10257
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 10257
            scheme: HTTPS
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 8Gi
          requests:
            cpu: 20m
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
          name: kube-controller-manager
          readOnly: true
      - command:
        - kube-scheduler
        - --authentication-kubeconfig=/etc/berth/scheduler.conf
        - --authorization-kubeconfig=/etc/berth/scheduler.conf
        - --authentication-skip-lookup=true
        - --client-ca-file=/etc/berth/ca.crt
        - --tls-cert-file=/etc/berth/scheduler.crt
        - --tls-private-key-file=/etc/berth/scheduler.key
        - --leader-elect=true
        - --leader-elect-lease-duration=30s
        - --leader-elect-renew-deadline=25s
        - --leader-elect-retry-period=1s
        - --config=/etc/berth/scheduler.json
        - --leader-elect-resource-namespace=kube-system
        - --leader-elect-resource-name=kube-scheduler
        env:
        - name: GOMEMLIMIT
          value: "7730941131"
        image: registry.k8s.io/kube-scheduler:v1.34.3
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: 10259
            scheme: HTTPS
          initialDelaySeconds: 240
          periodSeconds: 20
          timeoutSeconds: 5
        name: kube-scheduler
        ports:
        - containerPort: 10259
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /healthz
            port: 10259
            scheme: HTTPS
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 8Gi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/berth
          name: kube-scheduler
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
      - name: kube-apiserver
        secret:
          defaultMode: 288
          items:
          - key: apiserver.crt
            path: apiserver.crt
          - key: apiserver.key
            path: apiserver.key
          - key: apiserver-kubelet-client.crt
            path: apiserver-kubelet-client.crt
          - key: apiserver-kubelet-client.key
            path: apiserver-kubelet-client.key
          - key: front-proxy-client.crt
            path: front-proxy-client.crt
          - key: front-proxy-client.key
            path: front-proxy-client.key
          - key: store-client.crt
            path: store-client.crt
          - key: store-client.key
            path: store-client.key
          - key: tunnel-client.crt
            path: tunnel-client.crt
          - key: tunnel-client.key
            path: tunnel-client.key
          - key: ca.crt
            path: ca.crt
          - key: tunnel-ca.crt
            path: tunnel-ca.crt
          - key: front-proxy-ca.crt
            path: front-proxy-ca.crt
          - key: sa.key
            path: sa.key
          - key: sa.pub
            path: sa.pub
          - key: store-ca.crt
            path: store-ca.crt
          - key: encryption.json
            path: encryption.json
          - key: client-cas.crt
            path: client-cas.crt
          secretName: demo-ceer4cis3z7h-pki
      - name: kube-controller-manager
        secret:
          defaultMode: 288
          items:
          - key: ca.crt
            path: ca.crt
          - key: ca.key
            path: ca.key
          - key: controller-manager.crt
            path: controller-manager.crt
          - key: controller-manager.key
            path: controller-manager.key
          - key: signer.crt
            path: signer.crt
          - key: root-cas.crt
            path: root-cas.crt
          - key: sa.key
            path: sa.key
          - key: controller-manager.conf
            path: controller-manager.conf
          - key: client-ca.crt
            path: client-ca.crt
          - key: client-ca.key
            path: client-ca.key
          secretName: demo-ceer4cis3z7h-pki
      - name: kube-scheduler
        secret:
          defaultMode: 288
          items:
          - key: scheduler.crt
            path: scheduler.crt
          - key: scheduler.key
            path: scheduler.key
          - key: ca.crt
            path: ca.crt
          - key: scheduler.conf
            path: scheduler.conf
          - key: scheduler.json
            path: scheduler.json
          secretName: demo-ceer4cis3z7h-pki
      - downwardAPI:
          items:
          - fieldRef:
              fieldPath: metadata.annotations['config.berth.dev/egress-selector-config-file']
            path: egress-selector-config-file
        name: config
status: {}
