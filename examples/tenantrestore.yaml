apiVersion: berth.dev/v1alpha1
kind: TenantRestore
metadata:
  name: blue-undo
spec:
  clusterName: blue
  backupName: blue-before-upgrade
  # Or, when only the bucket is left:
  # source:
  #   location: the backup's key in the bucket
  #   destination:
  #     s3: {bucket: backups, credentialsSecretName: s3}
  #     encryptionSecretName: backup-key
