# Berth's own image. None is published: build it from the Dockerfile and name it here.
image:
  repository: berth
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# Secrets of Berth's namespace with which to pull that image, also in the pods of managed stores, as [{name: ...}].
imagePullSecrets: []

# Where the Kubernetes images come from. A tenant keeps the registry that it
# started with until its version changes or it is refreshed.
imageRegistry: registry.k8s.io

# Whole image references. Empty means upstream's image in imageRegistry.
images:
  etcd: ""
  coreDNS: ""
  konnectivityServer: ""
  konnectivityAgent: ""

# The patch release to pass through for each minor, when a tenant moves several minors at once.
versions: [v1.32.3, v1.33.4, v1.34.3, v1.35.4, v1.36.3, v1.37.2]

# The DataStore "default". These values apply only when it is created.
dataStore:
  create: true
  # 1, or 3 to survive the loss of a member.
  replicas: 3
  size: 8Gi
  # Empty means the cluster's default class.
  storageClassName: ""

deletion:
  # How long a deleted tenant can be brought back, such as 7d or 36h. 0 erases it at once.
  gracePeriod: 7d

# Keys of the labels that are copied from each tenant to its pods, disks and metrics, such as [team, example.com/cost-center].
costLabels: []

endpoint:
  # The name or address advertised for NodePort tenants. Empty means one node's address.
  host: ""

# One address for all tenants whose endpoint.type is Gateway. See docs/tasks/gateway.md.
gateway:
  enabled: false
  # A tenant's host is NAME.NAMESPACE.DOMAIN. Point the DNS record *.DOMAIN at the gateway.
  domain: ""
  # The port that clients are given, if something in front has another than the Service. 0 means the Service's.
  port: 0
  replicas: 2
  service:
    # LoadBalancer, NodePort, or ClusterIP behind a TLSRoute.
    type: LoadBalancer
    port: 443
    # Only for NodePort.
    nodePort: 30443
    # Local keeps clients' addresses, which sourceRanges need. With NodePort, only nodes that run a gateway pod then answer.
    externalTrafficPolicy: Local
    loadBalancerClass: ""
    annotations: {}
  # The CIDRs of a load balancer or proxy in front that sends the PROXY protocol.
  proxyProtocolFrom: []
  # A TLSRoute to the Service, for a Gateway API implementation with a listener in the mode Passthrough.
  tlsRoute:
    enabled: false
    parentRefs: []
  # Berth's image as tenants' nodes pull it, without a pull secret. Empty means the image above.
  nodeImage: ""
  resources:
    requests: {cpu: 25m, memory: 64Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

# A read-only page of the fleet for a team to share. Each viewer sees what the viewer's own token may list. See docs/tasks/fleet-page.md.
dashboard:
  enabled: false
  replicas: 1
  # A Secret of Berth's namespace with tls.crt and tls.key. Empty means that each pod makes a self-signed certificate.
  tlsSecretName: ""
  # Serves without TLS, for a proxy in front that ends it. Viewers' tokens then pass in clear from that proxy to the pod.
  plainHTTP: false
  service:
    # ClusterIP, NodePort or LoadBalancer.
    type: ClusterIP
    annotations: {}
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

# Each is true, false or auto. See docs/tasks/platforms.md.
platform:
  # The cluster assigns each pod's user, and refuses a fixed one. auto means on OpenShift.
  assignedUserIDs: auto
  # A LoadBalancer Service takes its port on every node. auto means on k3s.
  loadBalancerOnNodes: auto

hosts:
  # Where agents fetch kubeadm and the kubelet, unless their Host names another server of this layout.
  mirror: https://dl.k8s.io

# Nodes that are pods or microVMs. A running node takes up a change of its pod when it next starts. See docs/tasks/pod-workers.md.
workers:
  pods:
    # Each Kubernetes version is added to the tag, as in berth-node:0.3.0-v1.34.3. Empty means the image above, with -node added to its name.
    image: ""
    # A runtime that confines privileged pods, such as Kata's.
    runtimeClassName: ""
    # Runs each node with hostUsers: false.
    userNamespaces: false
  microVMs:
    # Empty means the image above, with -microvm added to its name.
    image: ""
    # The resource by which a device plugin gives a pod /dev/kvm.
    kvmResource: devices.kubevirt.io/kvm
    # The ID of the group that may use /dev/kvm on the management nodes. 0 if everyone may.
    kvmGroup: 0
  # For every pool, such as {docker.io: https://mirror.example.com}.
  registryMirrors: {}
  # CIDRs that all of these nodes may reach although networkPolicy.blockedRanges covers them, such as a mirror's.
  allowedRanges: []
  nodeSelector: {}
  tolerations: []

clusterAPI:
  # The accounts of bootstrap providers, which may read BerthControlPlanes.
  bootstrapServiceAccounts:
    - {namespace: capi-kubeadm-bootstrap-system, name: capi-kubeadm-bootstrap-manager}

networkPolicy:
  # What control planes, and nodes that are pods or microVMs, may not reach. It must
  # cover this cluster's pods, Services, nodes and metadata service.
  blockedRanges:
    - 10.0.0.0/8
    - 172.16.0.0/12
    - 192.168.0.0/16
    - 100.64.0.0/10
    - 169.254.0.0/16
    - fc00::/7
    - fe80::/10

rbac:
  # Adds berth-view to the built-in view role.
  aggregate: true
  # Adds berth-edit to the built-in edit and admin roles, so that every editor of a namespace can make tenants.
  aggregateEdit: false

operator:
  # One works, and the others stand by.
  replicas: 1
  # How many tenants are reconciled at once.
  workers: 16
  # How many control planes start at once. Allow two for each core that the management cluster has free.
  concurrentStarts: 4
  # How long a fault in a tenant's first start lasts before its phase is Failed.
  failedAfter: 2m
  # Also log why each step waits.
  debug: false
  resources:
    # The request is for about 200 tenants, and the limit for about 2,000. See docs/performance.md.
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  # Variables by name, such as GOGC.
  env: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # Empty means berth-operator, which the chart makes.
  priorityClassName: ""
  podAnnotations: {}

# See docs/tasks/monitoring.md. serviceMonitor and rules need the Prometheus Operator's CRDs.
monitoring:
  serviceMonitor:
    enabled: false
    # From 5s to 99s, or 1m.
    interval: 30s
    # Labels by which your Prometheus selects it.
    labels: {}
  # A digest of the metrics of each tenant's API servers, at /metrics/tenants. It restarts no tenant pod.
  tenants:
    enabled: false
    # How often the operator reads each, and the ServiceMonitor scrapes the digest.
    interval: 1m
  rules:
    enabled: false
    # Labels by which your Prometheus selects the PrometheusRule.
    labels: {}
    # Labels for every alert, beside its severity.
    alertLabels: {}
    # The names of alerts to leave out.
    disabled: []
    # Where your copy of the troubleshooting page is. Each alert adds its entry's anchor.
    runbookURL: docs/troubleshooting.md
  # A ConfigMap with a dashboard. It has the label grafana_dashboard: "1", unless labels gives another value.
  grafana:
    enabled: false
    # Empty means Berth's namespace.
    namespace: ""
    labels: {}
    annotations: {}
