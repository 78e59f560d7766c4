# A Prometheus rule file. The chart puts monitoring.rules.runbookURL before each runbook_url.
#
# Each rule drops the labels of the replica that reported, and looks back 2 minutes,
# so that a change of leader neither ends an alert nor starts its wait again.
groups:
  - name: berth.operator
    rules:
      - alert: BerthOperatorDown
        expr: absent(berth_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Berth's operator leads, so no tenant is watched or repaired.
          runbook_url: "#operatordown"
      - alert: BerthReconcileErrors
        expr: sum by (controller) (rate(berth_resource_errors_total{reason=~"ReconcileError|DeadlineExceeded|Panic"}[20m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Passes of the controller {{ $labels.controller }} keep failing.
          runbook_url: "#reconcileerror-deadlineexceeded-panic"

  - name: berth.tenants
    rules:
      - alert: BerthTenantDown
        expr: |
          max by (namespace, tenant) (last_over_time(berth_tenant_condition{condition="Ready", status!="True"}[2m]))
          and on (namespace, tenant) last_over_time(berth_tenant_phase{phase="Degraded"}[2m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} has stopped serving.
          runbook_url: "#tenantdown-tenantstalled"
      - alert: BerthTenantStalled
        expr: |
          max by (namespace, tenant, reason) (last_over_time(berth_tenant_condition{condition="Stalled", status="True",
            reason!~"Overdue|ProvisioningFailed|QuotaExceeded|PolicyViolated"}[2m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} waits for someone to fix {{ $labels.reason }}.
          runbook_url: "#tenantdown-tenantstalled"
      - alert: BerthTenantOverdue
        expr: |
          max by (namespace, tenant) (last_over_time(berth_tenant_condition{condition=~"Ready|Stalled", reason=~"ProvisioningFailed|Overdue"}[2m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} does not finish its first start or its update.
          runbook_url: "#provisioningfailed-overdue"
      - alert: BerthTenantPodsUnavailable
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_condition{condition="Degraded", status="True"}[2m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} lacks control plane pods.
          runbook_url: "#unavailablepods"
      - alert: BerthTenantNodesNotReady
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_nodes[2m]) - last_over_time(berth_tenant_nodes_ready[2m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Tenant {{ $labels.namespace }}/{{ $labels.tenant }} has Nodes that are not Ready: {{ $value }}."
          runbook_url: "#nonodes-nodesnotready-unknownversion"
      - alert: BerthTenantQuotaNearlyUsed
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_store_used_bytes[2m]) / last_over_time(berth_tenant_store_quota_bytes[2m])) >= 0.8 <= 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} uses {{ $value | humanizePercentage }} of its quota.
          runbook_url: "#quotanearlyused-quotaexceeded"
      - alert: BerthTenantQuotaExceeded
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_condition{condition="WithinQuota", status="False"}[2m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} has used up its quota, and takes no more data.
          runbook_url: "#quotanearlyused-quotaexceeded"
      - alert: BerthTenantBackupBehind
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_condition{condition="BackupCurrent", status="False", reason!="Pending"}[2m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The scheduled backup of tenant {{ $labels.namespace }}/{{ $labels.tenant }} has failed or is overdue.
          runbook_url: "#backups-and-restores"
      # Berth renews a leaf when a third of its lifetime is left.
      - alert: BerthTenantCertificateExpiring
        expr: |
          max by (namespace, tenant) (last_over_time(berth_tenant_certificate_expiry_timestamp_seconds{certificate="leaf"}[2m])) - time()
          < clamp_max(max by (namespace, tenant) (last_over_time(berth_tenant_certificate_lifetime_seconds[2m])) / 6, 14 * 86400)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The certificates of tenant {{ $labels.namespace }}/{{ $labels.tenant }} are not being renewed.
          runbook_url: "#certificateexpiring"
      - alert: BerthTenantCAExpiring
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_certificate_expiry_timestamp_seconds{certificate="ca"}[2m])) - time() < 60 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The CA of tenant {{ $labels.namespace }}/{{ $labels.tenant }} ends within 60 days.
          runbook_url: "#certificateexpiring"
      - alert: BerthTenantPolicyViolated
        expr: max by (namespace, tenant) (last_over_time(berth_tenant_condition{condition="WithinPolicy", status="False"}[2m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} breaks a TenantPolicy.
          runbook_url: "#policyviolated"

  # These have data only with monitoring.tenants.enabled. A tenant's admin can cause them, so none is critical.
  - name: berth.apiservers
    rules:
      - alert: BerthTenantAPIErrors
        expr: |
          sum by (namespace, tenant) (rate(berth_apiserver_requests_total{code="5xx"}[10m]))
          / sum by (namespace, tenant) (rate(berth_apiserver_requests_total[10m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Tenant {{ $labels.namespace }}/{{ $labels.tenant }} fails {{ $value | humanizePercentage }} of its requests.
          runbook_url: "#apierrors-apislow"
      - alert: BerthTenantAPISlow
        expr: histogram_quantile(0.99, sum by (namespace, tenant, le) (rate(berth_apiserver_request_duration_seconds_bucket{kind="write"}[10m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of the writes to tenant {{ $labels.namespace }}/{{ $labels.tenant }} take over a second.
          runbook_url: "#apierrors-apislow"

  - name: berth.stores
    rules:
      - alert: BerthDataStoreDown
        expr: max by (datastore) (last_over_time(berth_datastore_condition{condition="Ready", status!="True", reason!="Terminating"}[2m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: DataStore {{ $labels.datastore }} does not serve.
          runbook_url: "#datastoreunavailable"
      - alert: BerthDataStoreDegraded
        expr: max by (datastore) (last_over_time(berth_datastore_condition{condition="Degraded", status="True"}[2m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: DataStore {{ $labels.datastore }} lacks a member.
          runbook_url: "#unavailablepods"
      - alert: BerthDataStoreSpaceLow
        expr: max by (datastore) (last_over_time(berth_datastore_condition{condition="SpaceAvailable", status="False"}[2m]))
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: DataStore {{ $labels.datastore }} nears or has reached its limit.
          runbook_url: "#spacelow-storefull"

  - name: berth.rollouts
    rules:
      - alert: BerthRolloutHalted
        expr: max by (rollout) (last_over_time(berth_rollout_phase{phase="Halted"}[2m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: FleetRollout {{ $labels.rollout }} has halted.
          runbook_url: "#rollouthalted"
