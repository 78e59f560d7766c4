---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: fleetrollouts.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: FleetRollout
    listKind: FleetRolloutList
    plural: fleetrollouts
    singular: fleetrollout
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .status.wave
      name: Wave
      type: string
    - jsonPath: .status.counts.total
      name: Tenants
      type: integer
    - jsonPath: .status.counts.done
      name: Done
      type: integer
    - jsonPath: .status.counts.failed
      name: Failed
      type: integer
    - jsonPath: .status.counts.skipped
      name: Skipped
      type: integer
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
        description: FleetRollout moves many tenants to a Kubernetes version, or to
          the present state of their templates and of Berth's components, in waves.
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
            description: Spec is the change that is asked for.
            properties:
              completeWhen:
                default: Managed
                description: |-
                  CompleteWhen says when a tenant has reached the version. Managed waits for the control plane and the
                  NodePools. AllNodes also waits for nodes that were joined by hand.
                enum:
                - Managed
                - AllNodes
                type: string
              maxConcurrent:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  MaxConcurrent is how many tenants may be updating or soaking at once: a number, or a percentage
                  of the selected tenants, rounded down. It is at least 1, which is the default.
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be a number of at least 1, or a percentage from 1%
                    to 100%
                  rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
              maxFailures:
                description: MaxFailures is how many tenants may fail before the rollout
                  halts.
                format: int32
                minimum: 0
                type: integer
              paused:
                description: Paused keeps the rollout from starting on further tenants.
                  Tenants that are under way continue, and can still fail.
                type: boolean
              progressDeadline:
                description: ProgressDeadline is how long one tenant may take to reach
                  the target, before it counts as failed. The default is 30m.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 30m
                  rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) >= duration('1s')
              refreshComponents:
                description: |-
                  RefreshComponents gives each tenant the images and pod settings of the running Berth, and the present revision of its template.
                  A change of version does that too, but for the template.
                type: boolean
              retry:
                description: Retry gives the failed tenants another try, each time
                  that it is raised.
                format: int32
                type: integer
              selector:
                description: Selector is matched against the labels of the TenantClusters
                  of all namespaces. Without one, every tenant matches.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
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
              soak:
                description: Soak is how long a tenant must stay healthy after its
                  upgrade, if its wave sets no soak or it is in no wave. The default
                  is 0s.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 10m
                  rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                    && duration(self) >= duration('0s')
              templateName:
                description: TemplateName limits the rollout to the tenants of this
                  TenantTemplate that have another revision of it, and refreshes them.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: must be a name of lower-case letters, digits, '-' and '.',
                    with no spaces
                  rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
              version:
                description: Version is the Kubernetes release to reach, such as v1.34.3.
                  A change of it starts the rollout again from its first wave.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a whole Kubernetes release from v1.32.0 on, such
                    as v1.34.3
                  rule: self.trim().matches('^[vV]?1[.](3[2-9]|[4-9][0-9]|[1-9][0-9]{2})[.](0|[1-9][0-9]{0,2})$')
              waves:
                description: Waves go in order. A tenant is in the first that selects
                  it. Those that none selects go last.
                items:
                  description: Wave is a group of tenants that must be through before
                    the next begins.
                  properties:
                    name:
                      description: Name is what the status calls the wave.
                      maxLength: 63
                      minLength: 1
                      type: string
                    selector:
                      description: Selector chooses among the rollout's tenants. Without
                        one, the wave takes all that are left.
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
                    soak:
                      description: Soak is how long a tenant must stay healthy at
                        the target to count as done.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration such as 10m
                        rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) >= duration('0s')
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: 'set version, templateName or refreshComponents: true'
              rule: has(self.version) || has(self.templateName) || has(self.refreshComponents)
                && self.refreshComponents
          status:
            default:
              observedGeneration: -1
            description: Status is how far the rollout has come.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and Paused.
                  Ready is True once the rollout is complete.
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
              counts:
                description: Counts sums up the tenants.
                properties:
                  done:
                    description: Done is the number that stayed healthy at the target.
                    format: int32
                    type: integer
                  failed:
                    description: Failed is the number that missed the deadline, or
                      did not stay healthy.
                    format: int32
                    type: integer
                  pending:
                    description: Pending is the number that wait for their turn.
                    format: int32
                    type: integer
                  skipped:
                    description: Skipped is the number that the rollout left alone.
                    format: int32
                    type: integer
                  soaking:
                    description: Soaking is the number that have reached the target,
                      and must still stay healthy for a time.
                    format: int32
                    type: integer
                  total:
                    description: Total is the number of selected tenants.
                    format: int32
                    type: integer
                  updating:
                    description: Updating is the number that are on their way to the
                      target.
                    format: int32
                    type: integer
                required:
                - done
                - failed
                - pending
                - skipped
                - soaking
                - total
                - updating
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase is Progressing, Soaking, Paused, Halted, Waiting
                  or Complete.
                type: string
              retry:
                description: Retry is the last spec.retry that Berth acted on.
                format: int32
                type: integer
              target:
                description: Target is the version or refresh that the rollout is
                  bringing the tenants to.
                properties:
                  refresh:
                    description: Refresh is the value that tenants get for the annotation
                      berth.dev/refresh-components, if the rollout refreshes them.
                    type: string
                  template:
                    description: Template names the TenantTemplate, if the rollout
                      is for one.
                    type: string
                  version:
                    description: Version is the Kubernetes version, if the rollout
                      has one.
                    type: string
                type: object
              templates:
                additionalProperties:
                  type: string
                description: Templates gives the revision that each TenantTemplate
                  had when the rollout set out for its target. It carries no other.
                type: object
              tenants:
                description: Tenants are the selected tenants, in the order of their
                  turns.
                items:
                  description: RolloutTenant is one tenant's part in a rollout.
                  properties:
                    behind:
                      description: Behind is true for a tenant that was skipped or
                        has failed, and is not at the target. It keeps the rollout
                        from completing.
                      type: boolean
                    message:
                      description: Message gives that reason as a sentence.
                      type: string
                    name:
                      description: Name is the tenant's name.
                      type: string
                    namespace:
                      description: Namespace is the tenant's namespace.
                      type: string
                    reached:
                      description: Reached is when the tenant was seen at the target.
                        Its soak counts from then.
                      format: date-time
                      type: string
                    reason:
                      description: Reason says in a word why a tenant waits, failed
                        or was skipped.
                      type: string
                    started:
                      description: Started is when the rollout began to change the
                        tenant.
                      format: date-time
                      type: string
                    state:
                      description: State is Pending, Updating, Soaking, Done, Failed
                        or Skipped.
                      type: string
                    wave:
                      description: Wave names the tenant's wave.
                      type: string
                  required:
                  - name
                  - namespace
                  - state
                  - wave
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              wave:
                description: Wave names the first unfinished wave.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
