# A worker with a kernel of its own. The management cluster needs a device plugin for /dev/kvm.
apiVersion: berth.dev/v1alpha1
kind: NodePool
metadata:
  name: isolated
spec:
  clusterName: blue
  replicas: 1
  microVMs:
    cpus: 2
    memory: 2Gi
    disk: 10Gi
