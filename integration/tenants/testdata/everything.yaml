apiVersion: berth.dev/v1alpha1
kind: TenantCluster
metadata:
  name: everything
spec:
  version: 1.34.3
  controlPlane:
    replicas: 2
    apiServer:
      extraArgs:
        - {name: event-ttl, value: 30m}
      extraVolumes: [{configMapName: audit, mountPath: /etc/audit}]
      resources: {requests: {cpu: 100m, memory: "0.25Gi"}, limits: {memory: 2Gi}}
    controllerManager:
      extraArgs: [{name: cluster-name, value: "$(not) expanded"}]
      extraVolumes: [{secretName: extra, mountPath: /etc/extra}]
    scheduler:
      extraArgs: [{name: v, value: "1"}]
      resources: {limits: {cpu: 100m}}
    nodeSelector: {kubernetes.io/os: linux}
    tolerations: [{key: example.com/dedicated, operator: Exists}]
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 1, preference: {matchExpressions: [{key: disk, operator: In, values: [ssd]}]}}
    priorityClassName: system-cluster-critical
    imagePullSecrets: [{name: extra}]
  endpoint:
    type: LoadBalancer
    host: everything.example.com
    port: 443
    tunnelPort: 444
    extraSANs: ["*.everything.example.com", 10.78.0.10]
    retiredHosts: [old.example.com]
    annotations: {example.com/scheme: internal}
    loadBalancerClass: example.com/simulated
    sourceRanges: [10.0.0.0/8]
  network:
    podCIDRs: [10.32.0.0/16, "fd00:10:32::/56"]
    serviceCIDRs: [10.33.0.0/16, "fd00:10:33::/112"]
    dnsDomain: everything.local
  dataStore: {name: default}
  kubelet:
    config: {maxPods: 50, evictionHard: {memory.available: 5%}}
  addons:
    coreDNS: {enabled: true, extraCorefile: "example.org {\n  log\n}\n"}
    kubeProxy: {config: {conntrack: {maxPerCore: 0}}}
    manifests: [{secretName: extra}]
  authentication:
    serviceAccountIssuer: https://tokens.example.com
    oidc: [{issuerURL: "https://id.example.com", audiences: [everything], groupsClaim: groups}]
  audit: {policyConfigMapName: audit}
  deletionPolicy: Retain
  deletionProtection: true
