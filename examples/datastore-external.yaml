# docs/tasks/datastores.md says what the etcd and the Secret must provide.
apiVersion: berth.dev/v1alpha1
kind: DataStore
metadata:
  name: outside
spec:
  etcd:
    external:
      endpoints: [https://etcd-0.example.com:2379, https://etcd-1.example.com:2379, https://etcd-2.example.com:2379]
      credentialsSecretName: outside-etcd
