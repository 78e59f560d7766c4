---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: nodepools.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: NodePool
    listKind: NodePoolList
    plural: nodepools
    singular: nodepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.replicas
      name: Desired
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .status.updatedReplicas
      name: Updated
      type: integer
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
        description: 'NodePool keeps a number of workers joined to a tenant, at the
          tenant''s version: Hosts, pods or microVMs.'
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
            description: Spec is the pool that is asked for.
            properties:
              clusterName:
                description: |-
                  ClusterName names a TenantCluster of this namespace. The pool keeps its hosts while that tenant can be undeleted,
                  and is deleted when the tenant is erased. It is required, except in a TenantTemplate.
                maxLength: 253
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot be changed; create another NodePool
                  rule: self == oldSelf
              hosts:
                description: Hosts says which Hosts of this namespace the pool may
                  claim.
                properties:
                  selector:
                    description: Selector is matched against the Hosts' labels. Without
                      one, every Host of the namespace matches.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              maxLost:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MaxLost is how many hosts may be lost at once and still be replaced: a number, or a percentage of
                  the pool's hosts, which counts as at least 1. If more are lost, the pool replaces none. The default is 40%. 0 turns replacement off.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number of at least 0, or a percentage from 1%
                    to 100%
                  rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[1-9][0-9]?)%$'')'
              maxUnavailable:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MaxUnavailable is how many nodes may be out of service for an upgrade or a release: a number, or a
                  percentage of replicas. For an upgrade, Nodes that are not Ready count. It is at least 1, which is the default.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number of at least 1, or a percentage from 1%
                    to 100%
                  rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
              microVMs:
                description: MicroVMs makes each node a virtual machine with a kernel
                  of its own, in an unprivileged pod of this namespace.
                properties:
                  cpus:
                    default: 2
                    description: CPUs is the number of each machine's processors.
                    format: int32
                    maximum: 128
                    minimum: 1
                    type: integer
                  disk:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Disk is the size of each node's disk. The default
                      is 10Gi. A change holds only for disks that are made later.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 1Gi to 16Ti, such as 10Gi
                      rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                        && quantity(string(self)).compareTo(quantity('1Gi')) >= 0
                        && quantity(string(self)).compareTo(quantity('16Ti')) <= 0
                  emulation:
                    description: Emulation runs the machines without KVM, which is
                      many times slower.
                    type: boolean
                  memory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Memory is each machine's. The default is 2Gi. Its
                      pod takes some more, for QEMU.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 768Mi to 1Ti, such as 2Gi
                      rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                        && quantity(string(self)).compareTo(quantity('768Mi')) >=
                        0 && quantity(string(self)).compareTo(quantity('1Ti')) <=
                        0
                  storageClassName:
                    description: StorageClassName is the management cluster's class
                      for new disks. Without one, its default class is used.
                    maxLength: 253
                    type: string
                type: object
              nodeLabels:
                additionalProperties:
                  type: string
                description: NodeLabels are kept on each Node.
                maxProperties: 64
                type: object
              nodeTaints:
                description: NodeTaints are kept on each Node.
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
                      description: Required. The taint key to be applied to a node.
                      type: string
                    timeAdded:
                      description: TimeAdded represents the time at which the taint
                        was added.
                      format: date-time
                      type: string
                    value:
                      description: The taint value corresponding to the taint key.
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              pods:
                description: |-
                  Pods makes each node a privileged pod of this namespace, which is root on its management node.
                  A TenantPolicy must say allowPrivilegedWorkers: true. Write pods: {} for the defaults.
                properties:
                  disk:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Disk is the size of each node's disk. The default
                      is 10Gi. A change holds only for disks that are made later.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 1Gi to 16Ti, such as 10Gi
                      rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                        && quantity(string(self)).compareTo(quantity('1Gi')) >= 0
                        && quantity(string(self)).compareTo(quantity('16Ti')) <= 0
                  resources:
                    default: {}
                    description: |-
                      Resources are the limits and requests of each node's pod. The limits are the Node's capacity: 2 CPUs and 2Gi by default, and at least 250m and 512Mi.
                      The requests default to a tenth of the CPU limit, and all of the memory limit. Write half a CPU as 500m.
                    properties:
                      limits:
                        description: Limits are the Node's capacity. The defaults
                          are 2 CPUs and 2Gi.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: CPU is a number of processors, such as 2
                              or 500m.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a positive number of processors below
                                1000, such as 2 or 500m
                              rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                && quantity(string(self)).compareTo(quantity('1m'))
                                >= 0 && quantity(string(self)).isLessThan(quantity('1000'))
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Memory is an amount such as 4Gi. A limit
                              is at least 512Mi.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be an amount such as 4Gi; a limit is from
                                512Mi to 4Ti
                              rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                && quantity(string(self)).compareTo(quantity('1Mi'))
                                >= 0 && quantity(string(self)).compareTo(quantity('4Ti'))
                                <= 0
                        type: object
                      requests:
                        description: Requests are what the management cluster sets
                          aside. The defaults are a tenth of the CPU limit, and all
                          of the memory limit.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: CPU is a number of processors, such as 2
                              or 500m.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a positive number of processors below
                                1000, such as 2 or 500m
                              rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                && quantity(string(self)).compareTo(quantity('1m'))
                                >= 0 && quantity(string(self)).isLessThan(quantity('1000'))
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Memory is an amount such as 4Gi. A limit
                              is at least 512Mi.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be an amount such as 4Gi; a limit is from
                                512Mi to 4Ti
                              rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                && quantity(string(self)).compareTo(quantity('1Mi'))
                                >= 0 && quantity(string(self)).compareTo(quantity('4Ti'))
                                <= 0
                        type: object
                    type: object
                  storageClassName:
                    description: StorageClassName is the management cluster's class
                      for new disks. Without one, its default class is used.
                    maxLength: 253
                    type: string
                type: object
              registryMirrors:
                additionalProperties:
                  description: MirrorURL is a registry mirror's URL, such as https://mirror.example.com.
                  maxLength: 512
                  type: string
                description: RegistryMirrors gives for a registry, such as docker.io,
                  the URL that pods and microVMs try first. It adds to the chart's
                  workers.registryMirrors.
                maxProperties: 32
                type: object
              releaseTimeout:
                description: ReleaseTimeout is how long a reset may take, and also
                  a drain when the pool or host is being deleted. The default is 10m.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at most 24h, such as 10m
                  rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) >= duration('0s') && duration(self) <= duration('24h')
              replaceAfter:
                description: ReplaceAfter is how long a host and its Node may both
                  be unreachable before another takes their place. The default is
                  5m.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 5m
                  rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) >= duration('0s')
              replicas:
                default: 1
                description: Replicas is the number of nodes.
                format: int32
                maximum: 1000
                minimum: 0
                type: integer
            type: object
            x-kubernetes-validations:
            - fieldPath: .clusterName
              message: name a TenantCluster of this namespace
              reason: FieldValueRequired
              rule: has(self.clusterName)
            - message: set only one of hosts, pods and microVMs
              rule: '[has(self.hosts), has(self.pods), has(self.microVMs)].filter(x,
                x).size() <= 1'
            - message: a pool cannot change between hosts, pods and microVMs; create
                another NodePool
              rule: has(self.pods) == has(oldSelf.pods) && has(self.microVMs) == has(oldSelf.microVMs)
            - message: a pool of pods or microVMs has at most 250 replicas
              rule: '!has(self.pods) && !has(self.microVMs) || self.replicas <= 250'
            - message: registryMirrors is for pods and microVMs; on a host, configure
                the runtime itself
              rule: has(self.pods) || has(self.microVMs) || !has(self.registryMirrors)
          status:
            default:
              observedGeneration: -1
            description: Status is what Berth has seen of the pool.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and Paused.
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
              id:
                description: ID is the label berth.dev/pool-id of the pool's Nodes.
                type: string
              nodes:
                description: Nodes are those of a pool of pods or microVMs.
                items:
                  description: PoolNode is a node that is a pod or a microVM.
                  properties:
                    address:
                      description: Address is the Node's, on the network that only
                        its tenant's nodes share.
                      type: string
                    claim:
                      description: Claim is where the node is on its way, as for a
                        host.
                      properties:
                        clusterName:
                          description: ClusterName names the TenantCluster, or for
                            a BerthMachine the Cluster.
                          type: string
                        id:
                          description: ID identifies this claim, and is never used
                            again. It is the Node's label berth.dev/claim-id.
                          type: string
                        nextVersion:
                          description: NextVersion is one whose programs are to be
                            fetched ahead, so that no node is drained for a download
                            that fails.
                          type: string
                        nodeLabels:
                          additionalProperties:
                            type: string
                          description: NodeLabels are those that the kubelet registers
                            with.
                          type: object
                        nodeMissingAt:
                          description: NodeMissingAt is set while the tenant lacks
                            the Node. At each new value the agent restarts the kubelet,
                            which then registers again.
                          format: date-time
                          type: string
                        nodeName:
                          description: NodeName is the name of the host's Node.
                          type: string
                        nodeTaints:
                          description: NodeTaints are those that the kubelet registers
                            with.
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
                                description: Required. The taint key to be applied
                                  to a node.
                                type: string
                              timeAdded:
                                description: TimeAdded represents the time at which
                                  the taint was added.
                                format: date-time
                                type: string
                              value:
                                description: The taint value corresponding to the
                                  taint key.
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
                              description: UID tells the object from a later one of
                                the same name.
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
                          description: Step is Joining, Joined, Draining, Upgrading,
                            Leaving, Resetting or Abandoned.
                          type: string
                        template:
                          description: Template stands for the pool's settings that
                            a pod or microVM is to have. A change replaces it as a
                            new version does.
                          type: string
                        tenantID:
                          description: TenantID is that tenant's status.id. For a
                            Cluster whose control plane is not Berth's, it is the
                            Cluster's UID.
                          type: string
                        trust:
                          description: Trust changes whenever the node must take up
                            a change of the tenant's CAs.
                          type: string
                        version:
                          description: Version is the Kubernetes version that the
                            machine is to run.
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
                    failureDomain:
                      description: FailureDomain is that management node's zone, and
                        so the Node's label topology.kubernetes.io/zone.
                      type: string
                    managementNode:
                      description: ManagementNode is where the node's pod last ran.
                      type: string
                    objectName:
                      description: ObjectName is the name of the node's Deployment,
                        Secret and PersistentVolumeClaim.
                      type: string
                  required:
                  - address
                  - claim
                  - objectName
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              readyReplicas:
                description: ReadyReplicas is the number of their Nodes that are Ready
                  and in service. It is absent while the tenant does not answer.
                format: int32
                type: integer
              replicas:
                default: 0
                description: Replicas is the number of workers that the pool holds,
                  without those that it has given up on.
                format: int32
                type: integer
              tenantID:
                description: TenantID is the status.id of the tenant that the pool
                  serves, or keeps its hosts for.
                type: string
              updatedReplicas:
                description: UpdatedReplicas is the number of their Nodes that run
                  version. It is absent while the tenant does not answer.
                format: int32
                type: integer
              version:
                description: Version is the Kubernetes version that the pool moves
                  its nodes to.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
