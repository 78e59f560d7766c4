- metadata:
    name: general-0-x
    namespace: team
  spec:
    replicas: 1
    revisionHistoryLimit: 0
    selector:
      matchLabels:
        berth.dev/node: general-0-x
        berth.dev/pool-id: 3sddwrufaqfy
    strategy:
      type: Recreate
    template:
      metadata:
        annotations:
          berth.dev/template: 2h2ojkfpeifzczug
          berth.dev/version: v1.34.3
        labels:
          app.kubernetes.io/component: node
          app.kubernetes.io/managed-by: berth
          berth.dev/node: general-0-x
          berth.dev/pool-id: 3sddwrufaqfy
          berth.dev/tenant-id: first
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: node
                    berth.dev/tenant-id: first
                topologyKey: kubernetes.io/hostname
              weight: 50
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/component: node
                    berth.dev/tenant-id: first
                topologyKey: topology.kubernetes.io/zone
              weight: 50
        automountServiceAccountToken: false
        containers:
        - args:
          - --cpus=2
          - --memory=2147483648
          - --disk=10737418240
          - --emulation=false
          env:
          - name: POD_IP
            valueFrom:
              fieldRef:
                fieldPath: status.podIP
          image: berth-microvm:1-v1.34.3
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthz
              port: 7473
              scheme: HTTP
            initialDelaySeconds: 300
            periodSeconds: 30
            timeoutSeconds: 5
          name: node
          readinessProbe:
            failureThreshold: 30
            httpGet:
              path: /readyz
              port: 7473
              scheme: HTTP
            periodSeconds: 1
            timeoutSeconds: 5
          resources:
            limits:
              cpu: "2"
              example.com/kvm: "1"
              memory: 2240Mi
            requests:
              cpu: 200m
              example.com/kvm: "1"
              memory: 2240Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/berth
            name: settings
            readOnly: true
          - mountPath: /disk
            name: disk
        enableServiceLinks: false
        nodeSelector:
          kubernetes.io/arch: amd64
          role: workers
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
          supplementalGroups:
          - 36
        terminationGracePeriodSeconds: 30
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
        - name: settings
          secret:
            defaultMode: 288
            secretName: general-0-x
        - name: disk
          persistentVolumeClaim:
            claimName: general-0-x
  status: {}
- metadata:
    name: general-3sddwrufaqfy-image
    namespace: team
  spec:
    replicas: 1
    revisionHistoryLimit: 0
    selector:
      matchLabels:
        berth.dev/node: general-3sddwrufaqfy-image
        berth.dev/pool-id: 3sddwrufaqfy
    strategy:
      type: Recreate
    template:
      metadata:
        annotations:
          berth.dev/template: ""
          berth.dev/version: v1.34.3
        labels:
          app.kubernetes.io/component: node-image
          app.kubernetes.io/managed-by: berth
          berth.dev/node: general-3sddwrufaqfy-image
          berth.dev/pool-id: 3sddwrufaqfy
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - catatonit
          - -P
          image: berth-microvm:1-v1.34.3
          imagePullPolicy: IfNotPresent
          name: node
          resources:
            limits:
              cpu: 10m
              memory: 64Mi
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        nodeSelector:
          role: workers
        securityContext:
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        terminationGracePeriodSeconds: 1
  status: {}
