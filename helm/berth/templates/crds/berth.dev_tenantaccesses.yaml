---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: tenantaccesses.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: TenantAccess
    listKind: TenantAccessList
    plural: tenantaccesses
    singular: tenantaccess
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.user
      name: User
      type: string
    - jsonPath: .spec.clusterRole
      name: Role
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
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
        description: TenantAccess is one credential for a tenant. It ends when its
          time is up, or when this object is deleted.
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
            description: Spec says whom the credential is for. It cannot be changed.
            properties:
              clusterName:
                description: ClusterName names a TenantCluster of this namespace.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: must be a name of lower-case letters, digits, '-' and '.',
                    with no spaces
                  rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
              clusterRole:
                description: |-
                  ClusterRole names a ClusterRole of the tenant, such as view, edit or cluster-admin. It is bound to this credential alone, in all
                  namespaces. Without one, the holder has the rights that the tenant's own bindings give to the user and the groups.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: must be the name of a ClusterRole, such as view
                  rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9.:_]*$')
              groups:
                description: Groups are the holder's groups in the tenant.
                items:
                  description: AccessName is a user or a group.
                  maxLength: 128
                  type: string
                  x-kubernetes-validations:
                  - message: must be printable text, with no space before or after
                      it
                    rule: self.matches('^[^\\pC\\pZ]([^\\pC]*[^\\pC\\pZ])?$')
                  - message: is reserved for Kubernetes or Berth; choose another name,
                      and give it rights with clusterRole
                    rule: '!self.matches(''^(?i)(system|kubeadm|berth) *:'')'
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              ttl:
                description: TTL is how long after this object's creation the credential
                  ends. The default is 8h, or a policy's maxTTL if that is shorter.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s and at most 720h in the
                    units s, m and h, such as 8h
                  rule: self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') &&
                    duration(self) >= duration('1s') && duration(self) <= duration('720h')
              user:
                description: User is the holder's name in the tenant, and in its audit
                  log.
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: is reserved for Kubernetes or Berth; choose another name
                  rule: '!(self.lowerAscii() in [''berth-admin'', ''berth-operator'',
                    ''berth-tunnel'', ''kube-apiserver-kubelet-client''])'
                - message: must be printable text, with no space before or after it
                  rule: self.matches('^[^\\pC\\pZ]([^\\pC]*[^\\pC\\pZ])?$')
                - message: is reserved for Kubernetes or Berth; choose another name,
                    and give it rights with clusterRole
                  rule: '!self.matches(''^(?i)(system|kubeadm|berth) *:'')'
            required:
            - clusterName
            - user
            type: object
            x-kubernetes-validations:
            - message: cannot be changed; create another TenantAccess, and delete
                this one
              rule: self == oldSelf
          status:
            default:
              observedGeneration: -1
            description: Status names the kubeconfig.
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
              credentialID:
                description: CredentialID stands for the credential that the tenant
                  was last seen to accept. It changes when a revocation or a CA rotation
                  replaces that.
                type: string
              expiresAt:
                description: ExpiresAt is when the credential ends. The object stays,
                  so that a tool which applies it again does not renew it.
                format: date-time
                type: string
              kubeconfigSecretName:
                description: KubeconfigSecretName names the Secret whose key "value"
                  holds the kubeconfig. It is this object's name, followed by -access.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must be at most 200 characters long
          rule: size(self.metadata.name) <= 200
    served: true
    storage: true
    subresources:
      status: {}
