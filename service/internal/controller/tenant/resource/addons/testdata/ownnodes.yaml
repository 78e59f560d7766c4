- metadata:
    name: berth:own-nodes
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: berth:own-nodes
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: system:node:quick-0
- metadata:
    name: berth:own-nodes
  rules:
  - apiGroups:
    - ""
    resources:
    - nodes
    - persistentvolumeclaims
    - persistentvolumes
    verbs:
    - list
    - watch
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - persistentvolumes
    verbs:
    - create
    - delete
- metadata:
    annotations:
      storageclass.kubernetes.io/is-default-class: "true"
    name: berth-local
  provisioner: berth.dev/local
  volumeBindingMode: WaitForFirstConsumer
