# Teaches Argo CD the health of Berth's kinds. Add it to Argo CD's settings with:
#   kubectl patch configmap argocd-cm -n argocd --patch-file argocd/health.yaml
data:
  resource.customizations.health.berth.dev_TenantCluster: &script |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local function holds(name)
      return conditions[name] ~= nil and conditions[name].status == "True"
    end
    local function health(verdict, name)
      return {status = verdict, message = (conditions[name] or {}).message}
    end

    if holds("Paused") then
      return health("Suspended", "Paused")
    elseif status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Berth has not seen this spec yet."}
    elseif holds("Stalled") then
      return health("Degraded", "Stalled")
    elseif status.phase == "Failed" or status.phase == "Degraded" then
      return health("Degraded", "Ready")
    elseif holds("Reconciling") then
      return health("Progressing", "Reconciling")
    elseif holds("Degraded") then
      return health("Degraded", "Degraded")
    elseif status.phase == "Hibernated" or status.phase == "Paused" then
      return health("Suspended", "Ready")
    elseif holds("Ready") or status.phase == "Sleeping" then
      return health("Healthy", "Ready")
    end
    return health("Progressing", "Ready")
  resource.customizations.health.berth.dev_DataStore: *script
  resource.customizations.health.berth.dev_NodePool: *script
  resource.customizations.health.berth.dev_Host: *script
  resource.customizations.health.berth.dev_TenantBackup: *script
  resource.customizations.health.berth.dev_TenantRestore: *script
  resource.customizations.health.berth.dev_FleetRollout: *script
  resource.customizations.health.berth.dev_TenantPolicy: *script
  resource.customizations.health.berth.dev_TenantTemplate: *script
  resource.customizations.health.berth.dev_TenantPool: *script
  resource.customizations.health.berth.dev_TenantClaim: *script
  resource.customizations.health.berth.dev_TenantAccess: *script
