apiVersion: berth.dev/v1alpha1
kind: TenantPool
metadata:
  name: ci
spec:
  templateName: ci
  size: 3
  maxSize: 20
