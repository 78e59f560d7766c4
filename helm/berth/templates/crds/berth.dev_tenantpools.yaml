---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: tenantpools.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: TenantPool
    listKind: TenantPoolList
    plural: tenantpools
    singular: tenantpool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.templateName
      name: Template
      type: string
    - jsonPath: .spec.size
      name: Size
      type: integer
    - jsonPath: .status.ready
      name: Ready
      type: integer
    - jsonPath: .status.claimed
      name: Claimed
      type: integer
    - jsonPath: .status.waiting
      name: Waiting
      type: integer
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
        description: TenantPool keeps tenants ready, so that a TenantClaim gets one
          at once.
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
              maxSize:
                description: MaxSize is the most tenants that the pool may have, claimed
                  ones and those that are being deleted included. The default is no
                  limit.
                format: int32
                minimum: 0
                type: integer
              size:
                default: 1
                description: Size is the number of unclaimed tenants to keep.
                format: int32
                maximum: 200
                minimum: 0
                type: integer
              templateName:
                description: TemplateName names the TenantTemplate of the tenants,
                  which must have a version. Unclaimed tenants are replaced when it
                  changes.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: must be a name of lower-case letters, digits, '-' and '.',
                    with no spaces
                  rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
            required:
            - templateName
            type: object
            x-kubernetes-validations:
            - message: maxSize counts the unclaimed tenants too, so it must be at
                least size
              rule: '!has(self.maxSize) || self.maxSize >= self.size'
          status:
            default:
              observedGeneration: -1
            description: Status counts the pool's tenants.
            properties:
              claimed:
                default: 0
                description: Claimed is the number of tenants that claims have.
                format: int32
                type: integer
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
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              ready:
                default: 0
                description: Ready is the number of those that serve, and can run
                  a pod if the template has workers.
                format: int32
                type: integer
              unclaimed:
                default: 0
                description: Unclaimed is the number of tenants that no claim has
                  had.
                format: int32
                type: integer
              waiting:
                default: 0
                description: Waiting is the number of claims that have no tenant yet.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a pool's name begins those of its tenants, so it must start with
            a letter, have no dot, and be at most 40 characters long
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.size
        statusReplicasPath: .status.unclaimed
      status: {}
