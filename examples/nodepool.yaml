apiVersion: berth.dev/v1alpha1
kind: NodePool
metadata:
  name: blue-general
spec:
  clusterName: blue
  replicas: 3
  hosts:
    selector: {matchLabels: {disk: ssd}}
  maxUnavailable: 1
  nodeLabels: {node-role.kubernetes.io/worker: ""}
