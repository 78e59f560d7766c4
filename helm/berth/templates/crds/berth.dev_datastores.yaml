---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: datastores.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: DataStore
    listKind: DataStoreList
    plural: datastores
    singular: datastore
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.size
      name: Size
      type: string
    - jsonPath: .status.tenants
      name: Tenants
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.unschedulable
      name: Unschedulable
      priority: 1
      type: boolean
    - jsonPath: .spec.drain
      name: Drain
      priority: 1
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: DataStore is an etcd or a PostgreSQL database that tenants share,
          each under a key prefix of its own and through the store's proxy.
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
            description: Spec is the store that is asked for.
            properties:
              drain:
                description: Drain makes the store take no new tenants, and moves
                  each of its tenants that does not name it in spec.dataStore.name
                  to another store.
                type: boolean
              etcd:
                description: Etcd keeps the data in etcd, and says who runs that.
                properties:
                  external:
                    description: External is an etcd that someone else runs.
                    properties:
                      credentialsSecretName:
                        description: |-
                          CredentialsSecretName names a Secret in Berth's namespace. Its ca.crt is a CA that etcd trusts for clients.
                          Beside it are either ca.key, with which Berth signs its certificate as the user root, or tls.crt and tls.key
                          of a user with the root role. The optional server-ca.crt is for when another CA signed etcd's own certificate.
                        maxLength: 253
                        minLength: 1
                        type: string
                      endpoints:
                        description: Endpoints are the members' client URLs, such
                          as https://etcd-0.example.com:2379.
                        items:
                          maxLength: 300
                          type: string
                        maxItems: 9
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - credentialsSecretName
                    - endpoints
                    type: object
                  managed:
                    description: Managed is an etcd that Berth runs in its own namespace.
                      Only memoryLimit can be changed, and replicas from 1 to 3.
                    properties:
                      memoryLimit:
                        anyOf:
                        - type: integer
                        - type: string
                        description: 'MemoryLimit is the memory limit of each member''s
                          container: 4Gi by default, and at least 1Gi. A change restarts
                          the members in turn.'
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be at least 1Gi
                          rule: isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('1Gi'))
                            >= 0
                      replicas:
                        default: 3
                        description: 'Replicas is the number of members: 1, or 3 to
                          survive the loss of one.'
                        enum:
                        - 1
                        - 3
                        format: int32
                        type: integer
                      size:
                        anyOf:
                        - type: integer
                        - type: string
                        default: 8Gi
                        description: Size is the size of each member's volume. The
                          database may fill half of it, up to 8Gi.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be at least 256Mi
                          rule: quantity(string(self)).compareTo(quantity('256Mi'))
                            >= 0
                      storageClassName:
                        default: ""
                        description: StorageClassName is the volumes' class. Empty
                          means the cluster's default.
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: cannot be changed, but for replicas from 1 to 3 and
                        memoryLimit; create another DataStore
                      rule: self.replicas >= oldSelf.replicas && self.storageClassName
                        == oldSelf.storageClassName && quantity(string(self.size)).compareTo(quantity(string(oldSelf.size)))
                        == 0
                type: object
                x-kubernetes-validations:
                - message: set exactly one of managed and external
                  rule: has(self.managed) != has(self.external)
                - message: cannot change between managed and external; create another
                    DataStore
                  rule: has(self.managed) == has(oldSelf.managed)
              maxTenants:
                description: MaxTenants is the most tenants, retained ones included,
                  that the store takes. Unset means no limit.
                format: int32
                minimum: 1
                type: integer
              postgres:
                description: Postgres keeps the data in a PostgreSQL database that
                  someone else runs.
                properties:
                  credentialsSecretName:
                    description: |-
                      CredentialsSecretName names a Secret in Berth's namespace. Its key url has the form postgres://USER:PASSWORD@HOST:5432/DATABASE.
                      With the optional key ca.crt, Berth connects only over TLS, to a server whose certificate that CA has signed.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - credentialsSecretName
                type: object
              proxy:
                description: Proxy sizes the pods through which tenants reach the
                  store.
                properties:
                  memoryLimit:
                    anyOf:
                    - type: integer
                    - type: string
                    description: 'MemoryLimit is the memory limit of each pod: 1Gi
                      by default, and at least 128Mi.'
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be at least 128Mi
                      rule: isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('128Mi'))
                        >= 0
                  replicas:
                    description: Replicas is the number of pods. The default is 2.
                    format: int32
                    maximum: 4
                    minimum: 1
                    type: integer
                type: object
              unschedulable:
                description: Unschedulable makes the store take no new tenants.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: set exactly one of etcd and postgres
              rule: has(self.etcd) != has(self.postgres)
            - message: cannot change between etcd and postgres; create another DataStore,
                and move the tenants
              rule: has(self.etcd) == has(oldSelf.etcd)
          status:
            default:
              observedGeneration: -1
            description: Status is what Berth has seen of the store.
            properties:
              conditions:
                description: Conditions are Ready, ProxyReady, Degraded, SpaceAvailable,
                  Reconciling, Stalled and Paused.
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
              directTenants:
                description: DirectTenants is the number of tenants whose pods, made
                  by Berth 0.2.0, do not use the proxy yet.
                format: int32
                type: integer
              endpoints:
                description: Endpoints are the URLs at which Berth and the proxy reach
                  the store.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              id:
                description: ID is the value of the label berth.dev/datastore-id on
                  the objects made for the store.
                type: string
              initialRevision:
                description: InitialRevision is the revision at which a managed store
                  began, and so each new member must.
                format: int64
                type: integer
              limit:
                anyOf:
                - type: integer
                - type: string
                description: Limit is the size at which etcd refuses writes. An etcd
                  older than 3.6 does not tell it.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              members:
                description: Members are the members of a managed store, in the order
                  of their pods.
                items:
                  description: StoreMember is one member of a managed store.
                  properties:
                    claimUID:
                      description: ClaimUID identifies the volume claim that holds
                        its data or, while it is Rejoining, the one to discard.
                      type: string
                    id:
                      description: ID is etcd's ID of the member, in hexadecimal.
                      type: string
                    name:
                      description: Name is the name of its pod, in Berth's namespace.
                      type: string
                    ready:
                      description: Ready is true while its pod is ready.
                      type: boolean
                    state:
                      description: State is Voting; Joining while the store grows;
                        or Leaving and then Rejoining while the member is replaced.
                      enum:
                      - Voting
                      - Joining
                      - Leaving
                      - Rejoining
                      type: string
                  required:
                  - name
                  - ready
                  - state
                  type: object
                maxItems: 3
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              retainedSize:
                anyOf:
                - type: integer
                - type: string
                description: RetainedSize is the size of the data that is kept for
                  deleted tenants, and that restores have replaced, as last measured.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              retainedTenants:
                default: 0
                description: RetainedTenants is the number of deleted tenants whose
                  data the store still holds, those in their grace period included.
                format: int32
                type: integer
              size:
                anyOf:
                - type: integer
                - type: string
                description: |-
                  Size is the size of the largest member's database file, or of the table in PostgreSQL.
                  It follows that to within a tenth, a hundredth of the limit, or 4Mi, whichever is most.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              sizeInUse:
                anyOf:
                - type: integer
                - type: string
                description: SizeInUse is how much of that file holds data and its
                  history, as closely as size.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              tenants:
                default: 0
                description: Tenants is the number of TenantClusters placed on the
                  store, or moving to it.
                format: int32
                type: integer
              version:
                description: Version is the version that etcd or PostgreSQL last reported.
                  It is empty until the store has answered.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
