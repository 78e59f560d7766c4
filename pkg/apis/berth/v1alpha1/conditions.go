package v1alpha1

// Condition types of every kind.
const (
	// ConditionReady sums up the others.
	ConditionReady = "Ready"
	// ConditionReconciling is True while work is under way.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is True when the user must act, or a step is overdue.
	ConditionStalled = "Stalled"
	// ConditionDegraded is True when pods that should run do not.
	ConditionDegraded = "Degraded"
	// ConditionPaused is True while an annotation pauses the object.
	ConditionPaused = "Paused"
)

// Condition types of a TenantCluster.
const (
	// ConditionDataStoreReady is True when the store works and has a record of the tenant.
	ConditionDataStoreReady = "DataStoreReady"
	// ConditionCertificatesReady is True when the tenant's keys and certificates are in place.
	ConditionCertificatesReady = "CertificatesReady"
	// ConditionControlPlaneAvailable is True when a control plane pod is ready.
	ConditionControlPlaneAvailable = "ControlPlaneAvailable"
	// ConditionEndpointAvailable is True when the tenant has an address.
	ConditionEndpointAvailable = "EndpointAvailable"
	// ConditionKubeconfigReady is True when the tenant accepts the issued kubeconfig's credential.
	ConditionKubeconfigReady = "KubeconfigReady"
	// ConditionControllersActive is True when the controller manager and the scheduler of running pods lead, and controllers have acted.
	ConditionControllersActive = "ControllersActive"
	// ConditionAddonsReady is True when all that Berth keeps inside the tenant has been applied.
	ConditionAddonsReady = "AddonsReady"
	// ConditionAddonsRunning is True when each workload of the addons and manifests has all its pods available. It is absent without Nodes or workloads.
	ConditionAddonsRunning = "AddonsRunning"
	// ConditionTunnelReady is True when a node is connected to the tunnel, and a call has passed through it.
	ConditionTunnelReady = "TunnelReady"
	// ConditionNodesReady is True when every Node is Ready.
	ConditionNodesReady = "NodesReady"
	// ConditionUpgradeable is True when every kubelet would be supported by the next minor version.
	ConditionUpgradeable = "Upgradeable"
	// ConditionJoinable is True when machines outside the management cluster can join.
	ConditionJoinable = "Joinable"
	// ConditionEndpointReachable is True when the advertised address answers the operator.
	ConditionEndpointReachable = "EndpointReachable"
	// ConditionWithinQuota is False while the tenant's quota holds back its writes.
	ConditionWithinQuota = "WithinQuota"
	// ConditionWithinShare is False while the store's proxy delays the tenant's writes. It is absent until that first happens.
	ConditionWithinShare = "WithinShare"
	// ConditionMoving is True while the data is being moved to another store. It is absent until the first move.
	ConditionMoving = "Moving"
	// ConditionRotating is True while a key is being rotated. It is absent until the first rotation.
	ConditionRotating = "Rotating"
	// ConditionSleeping is True while the tenant sleeps, and otherwise says what keeps it awake. It is absent without spec.sleep.
	ConditionSleeping = "Sleeping"
	// ConditionBackupCurrent is True when the backup that was last due is complete. It is absent without a schedule.
	ConditionBackupCurrent = "BackupCurrent"
)

// Condition types of a DataStore.
const (
	// ConditionSpaceAvailable is False when the database nears its limit.
	ConditionSpaceAvailable = "SpaceAvailable"
	// ConditionProxyReady is True when a pod of the proxy is ready.
	ConditionProxyReady = "ProxyReady"
)

// Reasons that say all is well.
const (
	ReasonProvisioned = "Provisioned"
	ReasonAvailable   = "Available"
	ReasonFunctional  = "Functional"
	ReasonReconciled  = "Reconciled"
	ReasonNotStalled  = "NotStalled"
	ReasonNoNodes     = "NoNodes"
	ReasonDisabled    = "Disabled"
	ReasonHibernated  = "Hibernated"
	ReasonSleeping    = "Sleeping"
	// ReasonOwnerPaused is on Paused, while a tenant is paused along with its Cluster or its BerthControlPlane.
	ReasonOwnerPaused = "OwnerPaused"
	ReasonRotated     = "Rotated"
	ReasonMoved       = "Moved"
	ReasonComplete    = "Complete"
)

// Reasons that say work is under way.
const (
	ReasonProvisioning     = "Provisioning"
	ReasonRollingOut       = "RollingOut"
	ReasonUpdating         = "Updating"
	ReasonTerminating      = "Terminating"
	ReasonHibernating      = "Hibernating"
	ReasonFallingAsleep    = "FallingAsleep"
	ReasonWaking           = "Waking"
	ReasonWaitingToStart   = "WaitingToStart"
	ReasonRestoring        = "Restoring"
	ReasonRotating         = "Rotating"
	ReasonWaitingForTokens = "WaitingForTokens"
	ReasonPending          = "Pending"
	ReasonRunning          = "Running"
	ReasonGrowing          = "Growing"
	ReasonReplacingMember  = "ReplacingMember"
	ReasonElectingLeader   = "ElectingLeader"
	ReasonMoving           = "Moving"
	ReasonResuming         = "Resuming"
)

// Reasons of the condition Sleeping, beside Busy.
const (
	ReasonIdle             = "Idle"
	ReasonScheduled        = "Scheduled"
	ReasonRecentlyUsed     = "RecentlyUsed"
	ReasonWorkloadsRunning = "WorkloadsRunning"
	ReasonAddressKept      = "AddressKept"
	ReasonMaintenance      = "Maintenance"
)

// Reasons that name a fault or a limit. docs/troubleshooting.md has an entry for each.
const (
	ReasonValidationFailed     = "ValidationFailed"
	ReasonProvisioningFailed   = "ProvisioningFailed"
	ReasonOverdue              = "Overdue"
	ReasonUnavailablePods      = "UnavailablePods"
	ReasonDeploymentMissing    = "DeploymentMissing"
	ReasonNoExternalEndpoint   = "NoExternalEndpoint"
	ReasonNodeAddress          = "NodeAddress"
	ReasonAPIUnreachable       = "APIUnreachable"
	ReasonEndpointUnreachable  = "EndpointUnreachable"
	ReasonNoDataStore          = "NoDataStore"
	ReasonDataStoreUnavailable = "DataStoreUnavailable"
	ReasonKeysMissing          = "KeysMissing"
	ReasonNameTaken            = "NameTaken"
	ReasonDeletionProtected    = "DeletionProtected"
	ReasonVolumePending        = "VolumePending"
	ReasonInvalidCredentials   = "InvalidCredentials"
	ReasonUnsuitableStore      = "UnsuitableStore"
	ReasonManifestFailed       = "ManifestFailed"
	ReasonApplyFailed          = "ApplyFailed"
	ReasonHostUnusable         = "HostUnusable"
	ReasonNoAgent              = "NoAgent"
	ReasonNodesNotReady        = "NodesNotReady"
	ReasonKubeletSkew          = "KubeletSkew"
	ReasonWaitingForNodes      = "WaitingForNodes"
	ReasonInUse                = "InUse"
	ReasonInvalidKey           = "InvalidKey"
	ReasonWebhookUnavailable   = "WebhookUnavailable"
	ReasonInvalidCA            = "InvalidCA"
	ReasonDataLost             = "DataLost"
	ReasonQuotaNearlyUsed      = "QuotaNearlyUsed"
	ReasonQuotaExceeded        = "QuotaExceeded"
	ReasonThrottled            = "Throttled"
	ReasonMoveFailed           = "MoveFailed"
	ReasonSpaceLow             = "SpaceLow"
	ReasonStoreFull            = "StoreFull"
	ReasonControllersInactive  = "ControllersInactive"
	ReasonControllerDisabled   = "ControllerDisabled"
	ReasonUnknownVersion       = "UnknownVersion"
)

// Reasons that name a fault of a backup or restore. docs/troubleshooting.md has an entry for each.
const (
	ReasonTenantNotFound    = "TenantNotFound"
	ReasonSecretUnusable    = "SecretUnusable"
	ReasonBucketNotFound    = "BucketNotFound"
	ReasonBucketUnreachable = "BucketUnreachable"
	ReasonAccessDenied      = "AccessDenied"
	ReasonBackupNotFound    = "BackupNotFound"
	ReasonBackupFailed      = "BackupFailed"
	ReasonBackupDamaged     = "BackupDamaged"
	ReasonWrongKey          = "WrongKey"
	ReasonForeignBackup     = "ForeignBackup"
	ReasonBackupTooNew      = "BackupTooNew"
	ReasonNoRoom            = "NoRoom"
)

// ConditionReachable is True while a Host's agent sends heartbeats.
const ConditionReachable = "Reachable"

// Reasons that say what a Host or NodePool is doing.
const (
	ReasonEnrolling       = "Enrolling"
	ReasonJoining         = "Joining"
	ReasonJoined          = "Joined"
	ReasonReleasing       = "Releasing"
	ReasonWaitingForPools = "WaitingForPools"
)

// Reasons that name a fault of a Host or NodePool. docs/troubleshooting.md has an entry for each.
const (
	ReasonHostUnreachable   = "HostUnreachable"
	ReasonCheckFailed       = "CheckFailed"
	ReasonDownloadFailed    = "DownloadFailed"
	ReasonChecksumMismatch  = "ChecksumMismatch"
	ReasonJoinFailed        = "JoinFailed"
	ReasonUpgradeFailed     = "UpgradeFailed"
	ReasonRotationFailed    = "RotationFailed"
	ReasonResetFailed       = "ResetFailed"
	ReasonNoMatchingHosts   = "NoMatchingHosts"
	ReasonInsufficientHosts = "InsufficientHosts"
	ReasonDrainBlocked      = "DrainBlocked"
	ReasonTooManyLost       = "TooManyLost"
	ReasonTenantUnavailable = "TenantUnavailable"
)

// Condition types of the Cluster API kinds.
const (
	// ConditionOwnerFound is True when the object's Cluster, and Machine if it has one, exist.
	ConditionOwnerFound = "OwnerFound"
	// ConditionTenantApplied is True when a BerthControlPlane's TenantCluster has its spec.
	ConditionTenantApplied = "TenantApplied"
	// ConditionAvailable is a BerthControlPlane's copy of its tenant's Ready.
	ConditionAvailable = "Available"
	// ConditionSecretsReady is True when the Cluster's kubeconfig and CA are published.
	ConditionSecretsReady = "SecretsReady"
	// ConditionFailureDomainsReady is True when a BerthCluster lists its hosts' failure domains.
	ConditionFailureDomainsReady = "FailureDomainsReady"
	// ConditionBootstrapDataReady is True when a Machine has bootstrap data that an agent can run.
	ConditionBootstrapDataReady = "BootstrapDataReady"
	// ConditionHostClaimed is True while a BerthMachine holds a Host.
	ConditionHostClaimed = "HostClaimed"
	// ConditionJoined is True when that host has joined, and its agent reports no fault.
	ConditionJoined = "Joined"
)

// Reasons of the Cluster API kinds. docs/troubleshooting.md has an entry for each.
const (
	ReasonWaitingForOwner          = "WaitingForOwner"
	ReasonWaitingForBootstrapData  = "WaitingForBootstrapData"
	ReasonUnsupportedBootstrapData = "UnsupportedBootstrapData"
	ReasonHostLost                 = "HostLost"
)

// ConditionWithinPolicy is False while a tenant breaks a TenantPolicy. It is absent where none applies.
const ConditionWithinPolicy = "WithinPolicy"

// Reasons of rollouts and policies. docs/troubleshooting.md has an entry for each fault.
const (
	ReasonProgressing    = "Progressing"
	ReasonSoaking        = "Soaking"
	ReasonRolloutHalted  = "RolloutHalted"
	ReasonTenantsBehind  = "TenantsBehind"
	ReasonPolicyViolated = "PolicyViolated"
)

// Reasons of a tenant's state in a rollout, beside Paused, Hibernated, Terminating, KubeletSkew, PolicyViolated and Overdue.
const (
	ReasonClusterAPI    = "ClusterAPI"
	ReasonNewer         = "Newer"
	ReasonUnhealthy     = "Unhealthy"
	ReasonNoRoute       = "NoRoute"
	ReasonBusy          = "Busy"
	ReasonOtherRollout  = "OtherRollout"
	ReasonOutsideWindow = "OutsideWindow"
	ReasonAlreadyThere  = "AlreadyThere"
	ReasonOverridden    = "Overridden"
)

// ConditionExpiring is True from shortly before the ttl of a tenant or a claim ends. It is absent without a ttl.
const ConditionExpiring = "Expiring"

// Reasons that concern a ttl. docs/troubleshooting.md has an entry for the last two.
const (
	ReasonTimeLeft    = "TimeLeft"
	ReasonExpiresSoon = "ExpiresSoon"
	ReasonExpired     = "Expired"
)
