|
  cgroupDriver: cgroupfs
  containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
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
  oomScoreAdj: 0
  registerWithTaints:
  - effect: NoSchedule
    key: a
  resolvConf: /etc/resolv.conf
