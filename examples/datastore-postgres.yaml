# docs/tasks/datastores.md says what the database and the Secret must provide.
apiVersion: berth.dev/v1alpha1
kind: DataStore
metadata:
  name: postgres
spec:
  postgres:
    credentialsSecretName: postgres
