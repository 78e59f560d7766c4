# Tenants can starve the control plane of CPU for minutes. A restart would only add to the load.
- {op: remove, path: /spec/containers/0/livenessProbe}
- {op: remove, path: /spec/containers/0/startupProbe}
