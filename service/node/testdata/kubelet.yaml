|
  cgroupDriver: cgroupfs
  containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
  cpuManagerPolicy: none
  evictionHard:
    imagefs.available: 256Mi
    memory.available: 100Mi
    nodefs.available: 256Mi
  failCgroupV1: false
  failSwapOn: false
  featureGates:
    KubeletInUserNamespace: true
    Other: true
  imageGCHighThresholdPercent: 80
  kubeReserved:
    cpu: 500m
    memory: 200Mi
  maxPods: 20
  memoryManagerPolicy: None
  oomScoreAdj: 0
  registerWithTaints:
  - effect: NoSchedule
    key: a
  reservedSystemCPUs: ""
  resolvConf: /etc/resolv.conf
  topologyManagerPolicy: none
