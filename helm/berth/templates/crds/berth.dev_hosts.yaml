---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: hosts.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: Host
    listKind: HostList
    plural: hosts
    singular: host
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.failureDomain
      name: Domain
      type: string
    - jsonPath: .status.claim.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.claim.owner.name
      name: Pool
      type: string
    - jsonPath: .status.agent.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Host is a machine that runs Berth's agent, and that a NodePool
          or BerthMachine of its namespace may make a worker.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: Spec holds the machine's settings.
            properties:
              failureDomain:
                description: |-
                  FailureDomain names what may fail together with the machine, such as its rack. A pool spreads its
                  nodes over domains, and gives each Node its domain as the label topology.kubernetes.io/zone.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: 'must be fit for a label''s value: letters, digits, and
                    inside it ''-'', ''_'' or ''.'''
                  rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
              ignoreChecks:
                description: IgnoreChecks names checks, of the agent or of kubeadm's
                  preflight, whose failure is accepted. "all" means each that can
                  be.
                items:
                  maxLength: 128
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              mirror:
                description: Mirror is a server with kubeadm and the kubelet in the
                  layout of https://dl.k8s.io. The default is the chart's hosts.mirror.
                maxLength: 512
                type: string
              retry:
                description: Retry, when it is raised, lets pools claim the host again
                  after failed joins. Any other change of the spec does that too.
                format: int32
                type: integer
              reuseAfter:
                description: ReuseAfter lets another tenant claim the host once, while
                  it equals status.lastTenant.claimID. berth host reuse sets it.
                maxLength: 64
                type: string
              reusePolicy:
                description: |-
                  ReusePolicy says who may claim the host once it has served a tenant: SameTenant, the default, or AnyTenant.
                  A tenant's admin can be root on the machine, so AnyTenant is for tenants that trust each other.
                enum:
                - SameTenant
                - AnyTenant
                type: string
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status is what its agent reports, and who has claimed it.
            properties:
              agent:
                description: Agent is what the agent last said of its work.
                properties:
                  claimID:
                    description: ClaimID names the claim for which the machine has
                      been changed. It is empty while the machine is clean.
                    type: string
                  dataPaths:
                    description: |-
                      DataPaths are the first 16 of the folders that were made on the machine for a tenant's pods.
                      They outlast a reset, and are erased before the machine joins another tenant.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  detached:
                    description: Detached is true while that claim is of an earlier
                      Host of the machine. The agent leaves the node running.
                    type: boolean
                  failedChecks:
                    description: FailedChecks are what is wrong with the machine.
                    items:
                      description: FailedCheck is one thing that is wrong with a machine.
                      properties:
                        message:
                          description: Message says what is wrong, and what to do.
                          type: string
                        name:
                          description: Name is the check's name, as spec.ignoreChecks
                            takes it.
                          type: string
                      required:
                      - message
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  failure:
                    description: Failure is why the agent's present task has not succeeded.
                    properties:
                      gaveUpOn:
                        description: GaveUpOn names the claim that the agent makes
                          no further try to join for.
                        type: string
                      message:
                        description: Message ends with the end of the program's output,
                          without secrets.
                        type: string
                      reason:
                        description: Reason is DownloadFailed, ChecksumMismatch, JoinFailed,
                          UpgradeFailed, RotationFailed, ResetFailed or NodeMissing.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                  fetched:
                    description: Fetched is the claim's nextVersion, once its programs
                      are on the machine and verified.
                    type: string
                  joinRequest:
                    description: JoinRequest is set while the agent waits for join
                      data. Each try has a value of its own.
                    type: string
                  released:
                    description: Released names a claim that asks for a reset, once
                      the machine is clean.
                    type: string
                  version:
                    description: Version is the one that kubeadm last joined or upgraded
                      the machine to, for that claim.
                    type: string
                type: object
              claim:
                description: Claim says which pool or machine uses the host, and what
                  its agent should do. It is absent while the host is free.
                properties:
                  clusterName:
                    description: ClusterName names the TenantCluster, or for a BerthMachine
                      the Cluster.
                    type: string
                  id:
                    description: ID identifies this claim, and is never used again.
                      It is the Node's label berth.dev/claim-id.
                    type: string
                  nextVersion:
                    description: NextVersion is one whose programs are to be fetched
                      ahead, so that no node is drained for a download that fails.
                    type: string
                  nodeLabels:
                    additionalProperties:
                      type: string
                    description: NodeLabels are those that the kubelet registers with.
                    type: object
                  nodeMissingAt:
                    description: NodeMissingAt is set while the tenant lacks the Node.
                      At each new value the agent restarts the kubelet, which then
                      registers again.
                    format: date-time
                    type: string
                  nodeName:
                    description: NodeName is the name of the host's Node.
                    type: string
                  nodeTaints:
                    description: NodeTaints are those that the kubelet registers with.
                    items:
                      description: |-
                        The node this Taint is attached to has the "effect" on
                        any pod that does not tolerate the Taint.
                      properties:
                        effect:
                          description: |-
                            Required. The effect of the taint on pods
                            that do not tolerate the taint.
                            Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: Required. The taint key to be applied to a
                            node.
                          type: string
                        timeAdded:
                          description: TimeAdded represents the time at which the
                            taint was added.
                          format: date-time
                          type: string
                        value:
                          description: The taint value corresponding to the taint
                            key.
                          type: string
                      required:
                      - effect
                      - key
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  owner:
                    description: Owner is who has claimed the host.
                    properties:
                      kind:
                        description: Kind is NodePool or BerthMachine.
                        type: string
                      name:
                        description: Name is the object's name.
                        type: string
                      uid:
                        description: UID tells the object from a later one of the
                          same name.
                        type: string
                    required:
                    - kind
                    - name
                    - uid
                    type: object
                  providerID:
                    description: ProviderID is the one that the kubelet registers
                      with, for a BerthMachine.
                    type: string
                  since:
                    description: Since is when the step began.
                    format: date-time
                    type: string
                  step:
                    description: Step is Joining, Joined, Draining, Upgrading, Leaving,
                      Resetting or Abandoned.
                    type: string
                  template:
                    description: Template stands for the pool's settings that a pod
                      or microVM is to have. A change replaces it as a new version
                      does.
                    type: string
                  tenantID:
                    description: TenantID is that tenant's status.id. For a Cluster
                      whose control plane is not Berth's, it is the Cluster's UID.
                    type: string
                  trust:
                    description: Trust changes whenever the node must take up a change
                      of the tenant's CAs.
                    type: string
                  version:
                    description: Version is the Kubernetes version that the machine
                      is to run.
                    type: string
                required:
                - clusterName
                - id
                - nodeName
                - owner
                - since
                - step
                - version
                type: object
              conditions:
                description: Conditions are Ready, Reachable, Reconciling, Stalled
                  and Paused.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              credential:
                description: Credential is the state of the agent's credential.
                properties:
                  exposed:
                    description: Exposed is true from a claim until the credential
                      has been replaced, after the reset. A tenant may have read it.
                    type: boolean
                  generation:
                    description: Generation counts how often the credential has been
                      replaced. Each has a ServiceAccount of its own.
                    format: int32
                    type: integer
                  nextKey:
                    description: NextKey is the public key of the one agent that gets
                      the next credential.
                    type: string
                type: object
              enrolledKey:
                description: EnrolledKey is the public key of the one machine that
                  was given the host's credential.
                type: string
              id:
                description: ID is in the names of the objects made for the host,
                  and is their label berth.dev/host-id.
                type: string
              lastHeartbeat:
                description: LastHeartbeat is the last that was heard of an unreachable
                  host, by the machine's own clock.
                format: date-time
                type: string
              lastTenant:
                description: LastTenant is the tenant that the host serves, or served
                  last.
                properties:
                  claimID:
                    description: ClaimID is the ID of the claim under which the host
                      served the tenant.
                    type: string
                  id:
                    description: ID is the tenant's status.id. A later tenant of the
                      same name has another.
                    type: string
                  name:
                    description: Name is the tenant's name.
                    type: string
                required:
                - claimID
                - name
                type: object
              machine:
                description: Machine is what the agent last said of the machine. It
                  is absent until the first heartbeat.
                properties:
                  addresses:
                    description: Addresses are its IP addresses, at most 16, without
                      those of loopback and of containers.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  agentVersion:
                    description: AgentVersion is the version of Berth that the agent
                      runs.
                    type: string
                  architecture:
                    description: Architecture is as Go names it, such as amd64.
                    type: string
                  cgroupDriver:
                    description: |-
                      CgroupDriver is the one that a tenant's kubelet.config must have to match the runtime: systemd or cgroupfs.
                      It is empty if the kubelet here matches the runtime with either.
                    type: string
                  cpus:
                    description: CPUs is the number of logical processors.
                    format: int32
                    type: integer
                  hostname:
                    description: Hostname is the machine's own name.
                    type: string
                  kernel:
                    description: Kernel is the kernel's release.
                    type: string
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Memory is all of the machine's memory.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  os:
                    description: OS is the distribution and its release.
                    type: string
                  replacesCredential:
                    description: ReplacesCredential is true if the agent can take
                      a new credential. No other host passes from one tenant to another.
                    type: boolean
                  runtime:
                    description: Runtime is the container runtime and its version.
                    type: string
                type: object
              mirror:
                description: Mirror is the server from which the agent downloads kubeadm
                  and the kubelet.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase is Enrolling, Available, Reserved, Joining, Joined,
                  Releasing, Unreachable or Quarantined.
                type: string
              quarantine:
                description: Quarantine keeps pools from claiming a host that could
                  not join.
                properties:
                  generation:
                    description: Generation is the generation that the host's spec
                      had when the joins failed.
                    format: int64
                    type: integer
                  message:
                    description: Message is the agent's last failure.
                    type: string
                  owner:
                    description: Owner is the pool or machine that had claimed the
                      host.
                    properties:
                      kind:
                        description: Kind is NodePool or BerthMachine.
                        type: string
                      name:
                        description: Name is the object's name.
                        type: string
                      uid:
                        description: UID tells the object from a later one of the
                          same name.
                        type: string
                    required:
                    - kind
                    - name
                    - uid
                    type: object
                required:
                - generation
                - message
                - owner
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
