apiVersion: berth.dev/v1alpha1
kind: TenantBackup
metadata:
  name: blue-before-upgrade
spec:
  clusterName: blue
  # Without a destination, the tenant's spec.backup.destination is used.
  destination:
    s3: {bucket: backups, credentialsSecretName: s3}
    encryptionSecretName: backup-key
