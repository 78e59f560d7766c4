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
        description: NodePool keeps a number of Hosts joined to a tenant, at the tenant's
          version.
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
                  and is deleted when the tenant is erased.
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
            required:
            - clusterName
            type: object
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
                description: Replicas is the number of hosts that the pool holds,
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
