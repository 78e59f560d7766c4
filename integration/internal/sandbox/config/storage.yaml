apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: WaitForFirstConsumer
{{- range $n := .VolumeCount}}
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: local-{{$n}}
  labels:
    berth.dev/sandbox: "true"
spec:
  storageClassName: local
  accessModes: [ReadWriteOnce]
  capacity:
    storage: 100Gi
  local:
    path: {{$.VolumeDir}}/local-{{$n}}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: node-role.kubernetes.io/control-plane, operator: Exists}
{{- end}}
