---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: tenantclaims.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: TenantClaim
    listKind: TenantClaimList
    plural: tenantclaims
    singular: tenantclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.poolName
      name: Pool
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.tenantName
      name: Tenant
      type: string
    - jsonPath: .status.expiresAt
      name: Expires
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
        description: TenantClaim gets one tenant of a TenantPool. No other claim has
          had that tenant, and it is erased when the claim is deleted.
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
            description: Spec is what is asked for.
            properties:
              poolName:
                description: PoolName names a TenantPool of this namespace.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: must be a name of lower-case letters, digits, '-' and '.',
                    with no spaces
                  rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                - message: cannot be changed; create another TenantClaim
                  rule: self == oldSelf
              ttl:
                description: |-
                  TTL is how long after its creation the claim is deleted. Raise it to keep the tenant for longer.
                  The default is the shortest of the template's ttl and the maxTTL of the namespace's policies. Without those, the claim has no end.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s in the units s, m and
                    h, such as 1h
                  rule: self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') &&
                    duration(self) >= duration('1s')
            required:
            - poolName
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status names the tenant and its kubeconfig.
            properties:
              conditions:
                description: Conditions are Ready, Expiring, Reconciling, Stalled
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
              defaultTTL:
                description: DefaultTTL is what holds while spec.ttl is not set. It
                  no longer changes once the claim has its tenant.
                type: string
              expiresAt:
                description: ExpiresAt is when the claim is deleted.
                format: date-time
                type: string
              kubeconfigSecretName:
                description: KubeconfigSecretName names the Secret whose key "value"
                  holds the tenant's admin kubeconfig.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              tenantName:
                description: TenantName names the TenantCluster. Once set, it never
                  changes.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
