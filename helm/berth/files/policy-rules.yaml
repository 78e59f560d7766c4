# The rules of a TenantPolicy, as the admission policy berth-limits checks them. The operator checks them again, in the package policyrules,
# so a rule here may let a doubtful case pass, and must never refuse what the operator allows.
#
# In the expressions, p is the policy's spec, s the object's, and pods the part of s that describes the control plane's pods.
#   kinds    are those that the rule judges.
#   finds    lists what the object may not have. It is evaluated only if the policy has the field "needs".
#   shown    is the rule's value, for the message.
#   own      is true if the object leaves nothing of the matter to a template. Otherwise the policy's status says what that template breaks.
- rule: allowedTemplates
  kinds: [TenantCluster, TenantPool]
  finds: >-
    has(s.templateName) && !p.allowedTemplates.exists(e, e.trim().lowerAscii() == s.templateName) ? ['TenantTemplate ' + s.templateName] : []
  shown: p.allowedTemplates.join(', ')
- rule: maxQuota
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: s.?dataStore.?quota.hasValue()
  finds: >-
    [string(s.?dataStore.?quota.orValue('512Mi'))].filter(q, quantity(q).isGreaterThan(quantity(string(p.maxQuota)))).map(q, 'a dataStore.quota of ' + q)
  shown: string(p.maxQuota)
- rule: maxQuota
  kinds: [TenantRestore]
  finds: >-
    has(s.quota) && quantity(string(s.quota)).isGreaterThan(quantity(string(p.maxQuota))) ? ['a quota of ' + string(s.quota)] : []
  shown: string(p.maxQuota)
- rule: maxReplicas
  kinds: [TenantCluster, TenantPool, BerthControlPlane, Scale]
  own: has(pods.replicas)
  finds: >-
    has(pods.replicas) && pods.replicas > p.maxReplicas ? [string(pods.replicas) + ' replicas'] : []
  shown: string(p.maxReplicas)
- rule: maxTTL
  kinds: [TenantCluster, TenantClaim, TenantAccess]
  own: has(s.ttl) || variables.pooled
  finds: >-
    has(s.ttl) ? (duration(s.ttl) > duration(p.maxTTL) ? ['a ttl of ' + s.ttl] : []) :
    request.kind.kind == 'TenantCluster' && !variables.pooled ? ['a tenant without a ttl'] : []
  shown: p.maxTTL
- rule: require.backup
  needs: require
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: s.?backup.?schedule.hasValue() || has(s.backup) && size(s.backup) == 0
  finds: >-
    p.require.?backup.orValue(false) && s.?backup.?schedule.orValue('').trim() == '' ? ['a tenant without backup.schedule'] : []
  shown: "'true'"
- rule: require.audit
  needs: require
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: has(s.audit) && (size(s.audit) == 0 || has(s.audit.policy) || has(s.audit.policyConfigMapName))
  finds: >-
    p.require.?audit.orValue(false) && s.?audit.?policy.orValue('').trim() + s.?audit.?policyConfigMapName.orValue('').trim() == '' ?
    ['a tenant without an audit policy'] : []
  shown: "'true'"
- rule: require.deletionProtection
  needs: require
  kinds: [TenantCluster]
  # A running tenant must be able to give up its protection, or nobody could ever delete it.
  own: has(s.deletionProtection) || oldObject != null
  finds: >-
    oldObject == null && p.require.?deletionProtection.orValue(false) && !s.?deletionProtection.orValue(false) ? ['a tenant without deletionProtection'] : []
  shown: "'true'"
- rule: allowedVersions
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: has(s.version)
  finds: >-
    has(s.version) && variables.seen &&
    [s.version.trim().split('.')].all(v, [int(v[1]) * 1000 + int(v[2])].all(n, !params.status.?versions.orValue([]).exists(r, r.from <= n && n < r.before))) ?
    ['version ' + s.version.trim()] : []
  shown: p.allowedVersions.trim()
- rule: allowedEndpointTypes
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: s.?endpoint.?type.hasValue()
  finds: >-
    [s.?endpoint.?type.orValue('NodePort')].filter(t, !(t in p.allowedEndpointTypes)).map(t, 'an endpoint of type ' + t)
  shown: p.allowedEndpointTypes.join(', ')
- rule: allowedDataStores
  kinds: [TenantCluster, TenantPool, BerthControlPlane, TenantRestore]
  own: s.?dataStore.?name.hasValue()
  finds: >-
    [s.?dataStore.?name.orValue(s.?dataStoreName.orValue('')).trim().lowerAscii()]
    .filter(n, n != '' && !p.allowedDataStores.exists(e, e.trim().lowerAscii() == n)).map(n, 'DataStore ' + n)
  shown: p.allowedDataStores.join(', ')
- rule: allowExtraArgs
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: size(FLAGS) > 0
  finds: >-
    p.allowExtraArgs || has(p.allowedExtraArgs) ? [] : FLAGS.map(f, 'the flag --' + f)
  shown: "'false'"
- rule: allowedExtraArgs
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: size(FLAGS) > 0
  finds: >-
    p.?allowExtraArgs.orValue(false) ? [] :
    FLAGS.filter(f, !p.allowedExtraArgs.exists(e, e.trim().lowerAscii().replace('_', '-').find('[^-].*') == f)).map(f, 'the flag --' + f)
  shown: p.allowedExtraArgs.join(', ')
- rule: allowedBackupHosts
  kinds: [TenantCluster, TenantPool, BerthControlPlane, TenantBackup, TenantRestore]
  own: s.?backup.?destination.hasValue()
  finds: >-
    [s.?backup.orValue(s.?source.orValue(s))].filter(b, has(b.destination)).map(b, b.destination.s3)
    .map(b, b.?endpoint.orValue('').trim() != '' ? b.endpoint :
    's3.' + (b.?region.orValue('').trim() != '' ? b.region.trim() : 'us-east-1') + '.amazonaws.com').UNLISTED_HOSTS.map(h, 'backups at ' + h)
  shown: p.allowedBackupHosts.join(', ')
- rule: allowedOIDCHosts
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: s.?authentication.?oidc.hasValue()
  finds: >-
    s.?authentication.?oidc.orValue([]).map(o, o.issuerURL).UNLISTED_HOSTS.map(h, 'the OIDC issuer ' + h)
  shown: p.allowedOIDCHosts.join(', ')
- rule: allowedWebhookHosts
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: has(s.authorization)
  finds: >-
    (s.?authorization.?webhook.hasValue() ? [s.authorization.webhook.url] : []).UNLISTED_HOSTS.map(h, 'the authorization webhook ' + h)
  shown: p.allowedWebhookHosts.join(', ')
- rule: allowedSidecarImages
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: has(pods.sidecars)
  finds: >-
    pods.?sidecars.orValue([]).map(c, c.image).UNLISTED.map(v, 'the sidecar image ' + v)
  shown: p.allowedSidecarImages.join(', ')
- rule: allowedPodAnnotations
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: has(pods.podAnnotations)
  finds: >-
    pods.?podAnnotations.orValue({})
    .filter(k, !k.lowerAscii().matches('^(prometheus[.]io/.*|karpenter[.]sh/do-not-disrupt|cluster-autoscaler[.]kubernetes[.]io/safe-to-evict)$'))
    .UNLISTED.map(v, 'the pod annotation ' + v)
  shown: p.allowedPodAnnotations.join(', ')
- rule: allowedLabels
  kinds: [TenantCluster, TenantPool, BerthControlPlane]
  own: has(pods.podLabels) || s.?endpoint.?labels.hasValue()
  finds: >-
    (pods.?podLabels.orValue({}).map(k, k) + s.?endpoint.?labels.orValue({}).map(k, k)).UNLISTED.map(v, 'the label ' + v)
  shown: p.allowedLabels.join(', ')
- rule: allowPrivilegedWorkers
  kinds: [TenantCluster, TenantPool, NodePool]
  own: "false"
  finds: >-
    has(s.pods) && !p.allowPrivilegedWorkers ? ['nodes that are privileged pods'] : []
  shown: "'false'"
- rule: allowedAccessRoles
  kinds: [TenantAccess]
  finds: >-
    has(s.clusterRole) && !p.allowedAccessRoles.exists(e, e.trim() == s.clusterRole) ? ['the role ' + s.clusterRole] : []
  shown: p.allowedAccessRoles.join(', ')
- rule: allowedAccessGroups
  kinds: [TenantAccess]
  finds: >-
    s.?groups.orValue([]).UNLISTED.map(v, 'the group ' + v)
  shown: p.allowedAccessGroups.join(', ')
- rule: allowedAccessGroups
  needs: allowedAccessRoles
  kinds: [TenantAccess]
  finds: >-
    has(p.allowedAccessGroups) ? [] : s.?groups.orValue([]).map(v, 'the group ' + v)
  shown: "'none'"
