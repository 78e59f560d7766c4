---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: tenantpolicies.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: TenantPolicy
    listKind: TenantPolicyList
    plural: tenantpolicies
    singular: tenantpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.namespaces
      name: Namespaces
      type: integer
    - jsonPath: .status.tenants
      name: Tenants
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
        description: TenantPolicy holds limits and defaults for the tenants of some
          namespaces. A tenant must obey every policy that selects its namespace.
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
            description: Spec holds the rules. One that is left out allows everything,
              except for sidecars, pod annotations and the two rules for workers.
            properties:
              allowExtraArgs:
                description: AllowExtraArgs, if false, refuses every extra flag but
                  those of allowedExtraArgs. It is false by default where that list
                  is given.
                type: boolean
              allowPrivilegedWorkers:
                description: |-
                  AllowPrivilegedWorkers lets NodePools have nodes that are privileged pods. Their tenants can then be root on management nodes.
                  Some policy of the namespace must say true, and none may say false.
                type: boolean
              allowedAccessGroups:
                description: |-
                  AllowedAccessGroups are the groups that a TenantAccess may name. A final * matches any ending. Where a policy
                  has allowedAccessRoles and not this list, no group is allowed, since a group may be bound to any role.
                items:
                  maxLength: 253
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedAccessRoles:
                description: AllowedAccessRoles are the values that a TenantAccess's
                  clusterRole may have.
                items:
                  maxLength: 253
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedBackupHosts:
                description: AllowedBackupHosts are the S3 servers that backups and
                  restores may use. "*.example.com" matches each name below example.com.
                items:
                  maxLength: 255
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedDataStores:
                description: AllowedDataStores name the DataStores that may hold the
                  tenants. A tenant that names none is placed on one of these.
                items:
                  maxLength: 253
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedEndpointTypes:
                description: AllowedEndpointTypes are the values that spec.endpoint.type
                  may have.
                items:
                  description: EndpointType is the type of the Service in front of
                    a tenant's API servers, or Gateway.
                  enum:
                  - NodePort
                  - LoadBalancer
                  - ClusterIP
                  - Gateway
                  type: string
                maxItems: 3
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedExtraArgs:
                description: AllowedExtraArgs name the extra flags that the control
                  plane's programs may be given, such as event-ttl.
                items:
                  maxLength: 128
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedLabels:
                description: AllowedLabels are the keys that controlPlane.podLabels
                  and endpoint.labels may have, written in the same way.
                items:
                  maxLength: 512
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedOIDCHosts:
                description: AllowedOIDCHosts are the hosts that an OIDC issuer may
                  have, written as for allowedBackupHosts.
                items:
                  maxLength: 255
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedPodAnnotations:
                description: |-
                  AllowedPodAnnotations are the keys that controlPlane.podAnnotations may have, written in the same way. Unless some
                  policy of the namespace has this list, only the few that the field names are allowed.
                items:
                  maxLength: 512
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedSidecarImages:
                description: |-
                  AllowedSidecarImages are the images that sidecars may run. A final * matches any ending, as in registry.example.com/kms:*.
                  Unless some policy of the namespace has this list, no sidecar is allowed.
                items:
                  maxLength: 512
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedTemplates:
                description: AllowedTemplates are the TenantTemplates that tenants
                  and pools may name. A tenant may also name none.
                items:
                  maxLength: 253
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedVersions:
                description: AllowedVersions is a range of Kubernetes versions, such
                  as ">=1.33", ">=1.33.4, <1.35" or "1.33.x || 1.34.3".
                maxLength: 256
                type: string
              allowedWebhookHosts:
                description: AllowedWebhookHosts are the hosts that an authorization
                  webhook may have, written as for allowedBackupHosts.
                items:
                  maxLength: 255
                  type: string
                maxItems: 256
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              allowedWorkerRanges:
                description: |-
                  AllowedWorkerRanges are IPv4 CIDRs that nodes which are pods or microVMs may reach, although the chart's
                  networkPolicy.blockedRanges covers them. The ranges of all the namespace's policies add up.
                items:
                  maxLength: 64
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: each must be an IPv4 CIDR, such as 10.20.0.0/24
                  rule: self.all(c, isCIDR(c.trim()) && !c.contains(':'))
              defaults:
                description: |-
                  Defaults fill in what a tenant's spec.controlPlane leaves out. A running tenant takes up a change of
                  them with its next version, or when its components are refreshed.
                properties:
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector limits the pods to management nodes
                      with these labels.
                    maxProperties: 32
                    type: object
                  priorityClassName:
                    description: PriorityClassName is the pods' priority class.
                    maxLength: 253
                    type: string
                  resources:
                    description: Resources are those of the containers.
                    properties:
                      apiServer:
                        description: APIServer is for kube-apiserver.
                        properties:
                          claims:
                            description: |-
                              Claims lists the names of resources, defined in spec.resourceClaims,
                              that are used by this container.

                              This field depends on the
                              DynamicResourceAllocation feature gate.

                              This field is immutable. It can only be set for containers.
                            items:
                              description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                              properties:
                                name:
                                  description: |-
                                    Name must match the name of one entry in pod.spec.resourceClaims of
                                    the Pod where this field is used. It makes that resource available
                                    inside a container.
                                  type: string
                                request:
                                  description: |-
                                    Request is the name chosen for a request in the referenced claim.
                                    If empty, everything from the claim is made available, otherwise
                                    only the result of this request.
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: |-
                              Limits describes the maximum amount of compute resources allowed.
                              More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: |-
                              Requests describes the minimum amount of compute resources required.
                              If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                              otherwise to an implementation-defined value. Requests cannot exceed Limits.
                              More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                            type: object
                        type: object
                      controllerManager:
                        description: ControllerManager is for kube-controller-manager.
                        properties:
                          claims:
                            description: |-
                              Claims lists the names of resources, defined in spec.resourceClaims,
                              that are used by this container.

                              This field depends on the
                              DynamicResourceAllocation feature gate.

                              This field is immutable. It can only be set for containers.
                            items:
                              description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                              properties:
                                name:
                                  description: |-
                                    Name must match the name of one entry in pod.spec.resourceClaims of
                                    the Pod where this field is used. It makes that resource available
                                    inside a container.
                                  type: string
                                request:
                                  description: |-
                                    Request is the name chosen for a request in the referenced claim.
                                    If empty, everything from the claim is made available, otherwise
                                    only the result of this request.
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: |-
                              Limits describes the maximum amount of compute resources allowed.
                              More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: |-
                              Requests describes the minimum amount of compute resources required.
                              If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                              otherwise to an implementation-defined value. Requests cannot exceed Limits.
                              More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                            type: object
                        type: object
                      scheduler:
                        description: Scheduler is for kube-scheduler.
                        properties:
                          claims:
                            description: |-
                              Claims lists the names of resources, defined in spec.resourceClaims,
                              that are used by this container.

                              This field depends on the
                              DynamicResourceAllocation feature gate.

                              This field is immutable. It can only be set for containers.
                            items:
                              description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                              properties:
                                name:
                                  description: |-
                                    Name must match the name of one entry in pod.spec.resourceClaims of
                                    the Pod where this field is used. It makes that resource available
                                    inside a container.
                                  type: string
                                request:
                                  description: |-
                                    Request is the name chosen for a request in the referenced claim.
                                    If empty, everything from the claim is made available, otherwise
                                    only the result of this request.
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: |-
                              Limits describes the maximum amount of compute resources allowed.
                              More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: |-
                              Requests describes the minimum amount of compute resources required.
                              If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                              otherwise to an implementation-defined value. Requests cannot exceed Limits.
                              More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                            type: object
                        type: object
                    type: object
                  tolerations:
                    description: Tolerations are the pods' tolerations.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              maxQuota:
                anyOf:
                - type: integer
                - type: string
                description: MaxQuota is the most that a tenant's dataStore.quota
                  may be. A tenant that sets none counts as 512Mi.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be at least 2Mi, such as 1Gi
                  rule: isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('2Mi'))
                    >= 0
              maxReplicas:
                description: MaxReplicas is the most control plane pods that a tenant
                  may ask for.
                format: int32
                minimum: 1
                type: integer
              maxTTL:
                description: MaxTTL is the longest ttl of a tenant, a TenantClaim
                  or a TenantAccess. A tenant must then have one, unless a pool made
                  it.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s in the units s, m and
                    h, such as 168h
                  rule: self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') &&
                    duration(self) >= duration('1s')
              maxTenants:
                description: MaxTenants is the most tenants that one namespace may
                  have.
                format: int32
                minimum: 0
                type: integer
              namespaceSelector:
                description: NamespaceSelector is matched against the labels of namespaces.
                  Without one, every namespace matches.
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
              quota:
                description: Quota is kept as a ResourceQuota in each of the namespaces.
                properties:
                  hard:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      hard is the set of desired hard limits for each named resource.
                      More info: https://kubernetes.io/docs/concepts/policy/resource-quotas/
                    type: object
                  scopeSelector:
                    description: |-
                      scopeSelector is also a collection of filters like scopes that must match each object tracked by a quota
                      but expressed using ScopeSelectorOperator in combination with possible values.
                      For a resource to match, both scopes AND scopeSelector (if specified in spec), must be matched.
                    properties:
                      matchExpressions:
                        description: A list of scope selector requirements by scope
                          of the resources.
                        items:
                          description: |-
                            A scoped-resource selector requirement is a selector that contains values, a scope name, and an operator
                            that relates the scope name and values.
                          properties:
                            operator:
                              description: |-
                                Represents a scope's relationship to a set of values.
                                Valid operators are In, NotIn, Exists, DoesNotExist.
                              type: string
                            scopeName:
                              description: The name of the scope that the selector
                                applies to.
                              type: string
                            values:
                              description: |-
                                An array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty.
                                This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - operator
                          - scopeName
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                    x-kubernetes-map-type: atomic
                  scopes:
                    description: |-
                      A collection of filters that must match each object tracked by a quota.
                      If not specified, the quota matches all objects.
                    items:
                      description: A ResourceQuotaScope defines a filter that must
                        match each object tracked by a quota
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              require:
                description: Require lists what each tenant must have, by its own
                  spec or by its template.
                properties:
                  audit:
                    description: Audit demands an audit policy.
                    type: boolean
                  backup:
                    description: Backup demands a backup.schedule.
                    type: boolean
                  deletionProtection:
                    description: DeletionProtection demands that field of each new
                      tenant but those of pools. It can be turned off later, in order
                      to delete the tenant.
                    type: boolean
                type: object
            type: object
            x-kubernetes-validations:
            - message: a quota needs a namespaceSelector, or it would also bind kube-system
                and Berth's own namespace
              rule: '!has(self.quota) || has(self.namespaceSelector)'
          status:
            default:
              observedGeneration: -1
            description: Status is what the policy applies to.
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
              namespaces:
                default: 0
                description: Namespaces is the number of namespaces that the policy
                  selects.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              templates:
                description: Templates says which rules a tenant would break through
                  each allowed template, for the same purpose.
                items:
                  description: TemplateVerdict is what a tenant would break with nothing
                    but a template.
                  properties:
                    breaks:
                      additionalProperties:
                        type: string
                      description: Breaks maps each rule that is broken to a sentence
                        about it.
                      type: object
                    name:
                      description: Name is the template's.
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              tenants:
                default: 0
                description: Tenants is the number of tenants in them.
                format: int32
                type: integer
              versions:
                description: Versions spells out allowedVersions for the API server,
                  which refuses others when a tenant is applied.
                items:
                  description: 'VersionRange holds Kubernetes versions as numbers:
                    1000 times the minor version, plus the patch.'
                  properties:
                    before:
                      description: Before is the first after it.
                      format: int32
                      type: integer
                    from:
                      description: From is the first in the range.
                      format: int32
                      type: integer
                  required:
                  - before
                  - from
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
