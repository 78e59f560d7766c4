apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: {{.ManagementIP}}
nodeRegistration:
  criSocket: unix:///run/containerd/containerd.sock
  taints: []
  imagePullPolicy: Never
{{- if .DualStack}}
  kubeletExtraArgs: [{name: node-ip, value: "{{.ManagementIP}},{{.ManagementIP6}}"}]
{{- end}}
patches:
  directory: /etc/kubeadm/patches
# Preflight checks the machine, not this host, and dns.yaml replaces the addon.
skipPhases: [preflight, addon/coredns, show-join-command]
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: management
kubernetesVersion: v{{.KubernetesVersion}}
encryptionAlgorithm: ECDSA-P256
networking:
  podSubnet: {{.AllPodsRange}}{{if .DualStack}},{{.PodPrefix6}}0::/48{{end}}
  serviceSubnet: {{.ServiceRange}}{{if .DualStack}},{{.ServiceRange6}}{{end}}
apiServer:
  # With the benchmark's 10,000 tenants it would take twice its live memory.
  extraEnvs: [{name: GOMEMLIMIT, value: 9GiB}]
  extraArgs:
    # OpenShift has the second on.
    - {name: enable-admission-plugins, value: "NodeRestriction,OwnerReferencesPermissionEnforcement"}
etcd:
  local:
    imageTag: {{.EtcdVersion}}-0
    extraArgs:
      # A sandbox does not outlive the machine's page cache.
      - {name: unsafe-no-fsync, value: "true"}
      # The benchmark's 10,000 tenants come near the default of 2 GiB.
      - {name: quota-backend-bytes, value: "8589934592"}
controllerManager:
  extraArgs:
    # A lease that is renewed late would end the only replica.
    - {name: leader-elect, value: "false"}
    - {name: node-monitor-grace-period, value: 5m}
    - {name: kube-api-qps, value: "100"}
    - {name: kube-api-burst, value: "200"}
scheduler:
  extraArgs:
    - {name: leader-elect, value: "false"}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
# Any other value would set the size of the whole machine's conntrack table.
conntrack:
  maxPerCore: 0
oomScoreAdj: 0
