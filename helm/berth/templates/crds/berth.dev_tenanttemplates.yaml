---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: tenanttemplates.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: TenantTemplate
    listKind: TenantTemplateList
    plural: tenanttemplates
    singular: tenanttemplate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.tenant.version
      name: Version
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .status.tenants
      name: Tenants
      type: integer
    - jsonPath: .status.outdatedTenants
      name: Outdated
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
        description: TenantTemplate is a standard set-up for tenants. A running tenant
          keeps the revision that it has, until a FleetRollout brings it the next.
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
            description: Spec is what the tenants get.
            properties:
              nodePools:
                description: NodePools are made for each tenant, under a name that
                  begins with the tenant's.
                items:
                  description: TemplateNodePool is a NodePool's spec, with a name
                    in the place of its clusterName.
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
                      description: Hosts says which Hosts of this namespace the pool
                        may claim.
                      properties:
                        selector:
                          description: Selector is matched against the Hosts' labels.
                            Without one, every Host of the namespace matches.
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
                      - message: must be a number of at least 0, or a percentage from
                          1% to 100%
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
                      - message: must be a number of at least 1, or a percentage from
                          1% to 100%
                        rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                    microVMs:
                      description: MicroVMs makes each node a virtual machine with
                        a kernel of its own, in an unprivileged pod of this namespace.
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
                              && quantity(string(self)).compareTo(quantity('1Gi'))
                              >= 0 && quantity(string(self)).compareTo(quantity('16Ti'))
                              <= 0
                        emulation:
                          description: Emulation runs the machines without KVM, which
                            is many times slower.
                          type: boolean
                        memory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Memory is each machine's. The default is 2Gi.
                            Its pod takes some more, for QEMU.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be from 768Mi to 1Ti, such as 2Gi
                            rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                              && quantity(string(self)).compareTo(quantity('768Mi'))
                              >= 0 && quantity(string(self)).compareTo(quantity('1Ti'))
                              <= 0
                        storageClassName:
                          description: StorageClassName is the management cluster's
                            class for new disks. Without one, its default class is
                            used.
                          maxLength: 253
                          type: string
                      type: object
                    name:
                      description: Name tells the template's pools apart.
                      maxLength: 30
                      type: string
                      x-kubernetes-validations:
                      - message: must be lower-case letters, digits and '-'
                        rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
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
                            description: Required. The taint key to be applied to
                              a node.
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
                              && quantity(string(self)).compareTo(quantity('1Gi'))
                              >= 0 && quantity(string(self)).compareTo(quantity('16Ti'))
                              <= 0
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
                                  description: CPU is a number of processors, such
                                    as 2 or 500m.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: must be a positive number of processors
                                      below 1000, such as 2 or 500m
                                    rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                      && quantity(string(self)).compareTo(quantity('1m'))
                                      >= 0 && quantity(string(self)).isLessThan(quantity('1000'))
                                memory:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Memory is an amount such as 4Gi. A
                                    limit is at least 512Mi.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: must be an amount such as 4Gi; a limit
                                      is from 512Mi to 4Ti
                                    rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                      && quantity(string(self)).compareTo(quantity('1Mi'))
                                      >= 0 && quantity(string(self)).compareTo(quantity('4Ti'))
                                      <= 0
                              type: object
                            requests:
                              description: Requests are what the management cluster
                                sets aside. The defaults are a tenth of the CPU limit,
                                and all of the memory limit.
                              properties:
                                cpu:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: CPU is a number of processors, such
                                    as 2 or 500m.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: must be a positive number of processors
                                      below 1000, such as 2 or 500m
                                    rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                      && quantity(string(self)).compareTo(quantity('1m'))
                                      >= 0 && quantity(string(self)).isLessThan(quantity('1000'))
                                memory:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Memory is an amount such as 4Gi. A
                                    limit is at least 512Mi.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: must be an amount such as 4Gi; a limit
                                      is from 512Mi to 4Ti
                                    rule: size(string(self)) <= 24 && !string(self).matches('[eE]')
                                      && quantity(string(self)).compareTo(quantity('1Mi'))
                                      >= 0 && quantity(string(self)).compareTo(quantity('4Ti'))
                                      <= 0
                              type: object
                          type: object
                        storageClassName:
                          description: StorageClassName is the management cluster's
                            class for new disks. Without one, its default class is
                            used.
                          maxLength: 253
                          type: string
                      type: object
                    registryMirrors:
                      additionalProperties:
                        description: MirrorURL is a registry mirror's URL, such as
                          https://mirror.example.com.
                        maxLength: 512
                        type: string
                      description: RegistryMirrors gives for a registry, such as docker.io,
                        the URL that pods and microVMs try first. It adds to the chart's
                        workers.registryMirrors.
                      maxProperties: 32
                      type: object
                    releaseTimeout:
                      description: ReleaseTimeout is how long a reset may take, and
                        also a drain when the pool or host is being deleted. The default
                        is 10m.
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of at most 24h, such as 10m
                        rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                          && duration(self) >= duration('0s') && duration(self) <=
                          duration('24h')
                    replaceAfter:
                      description: ReplaceAfter is how long a host and its Node may
                        both be unreachable before another takes their place. The
                        default is 5m.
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
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: 'leave out clusterName: each tenant gets a pool of its
                      own'
                    rule: '!has(self.clusterName)'
                  - message: set only one of hosts, pods and microVMs
                    rule: '[has(self.hosts), has(self.pods), has(self.microVMs)].filter(x,
                      x).size() <= 1'
                  - message: a pool cannot change between hosts, pods and microVMs;
                      create another NodePool
                    rule: has(self.pods) == has(oldSelf.pods) && has(self.microVMs)
                      == has(oldSelf.microVMs)
                  - message: a pool of pods or microVMs has at most 250 replicas
                    rule: '!has(self.pods) && !has(self.microVMs) || self.replicas
                      <= 250'
                  - message: registryMirrors is for pods and microVMs; on a host,
                      configure the runtime itself
                    rule: has(self.pods) || has(self.microVMs) || !has(self.registryMirrors)
                maxItems: 4
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              tenant:
                description: Tenant is any part of a TenantCluster's spec. A tenant's
                  own fields win. The Secrets and ConfigMaps that it names are those
                  of each tenant's namespace.
                properties:
                  addons:
                    description: Addons are what Berth runs inside the tenant.
                    properties:
                      allowPrune:
                        description: |-
                          AllowPrune names the objects that may be pruned although data goes with them, as Kind/name or Kind/namespace/name.
                          Without that, Berth keeps each CustomResourceDefinition, Namespace, PersistentVolume and PersistentVolumeClaim,
                          and each object that owns a claim.
                        items:
                          maxLength: 400
                          pattern: ^[A-Za-z0-9]+(/[^/*\s]+){1,2}$
                          type: string
                        maxItems: 256
                        type: array
                        x-kubernetes-list-type: atomic
                      cni:
                        description: CNI is the pod network of nodes that are pods
                          or microVMs. Turn it off to bring your own. Other nodes
                          never have it.
                        properties:
                          enabled:
                            description: Enabled is true unless it is set to false,
                              which removes the addon.
                            type: boolean
                        type: object
                      coreDNS:
                        description: CoreDNS is the cluster DNS.
                        properties:
                          enabled:
                            description: Enabled is true unless it is set to false,
                              which removes the addon.
                            type: boolean
                          extraCorefile:
                            description: 'ExtraCorefile is added to the end of the
                              Corefile: whole server blocks, such as one for another
                              zone.'
                            maxLength: 16384
                            type: string
                          replicas:
                            description: Replicas is the number of pods. The default
                              is 2.
                            format: int32
                            maximum: 100
                            minimum: 1
                            type: integer
                          resources:
                            description: Resources replaces the default requests,
                              which are 50m and 70Mi.
                            properties:
                              claims:
                                description: |-
                                  Claims lists the names of resources, defined in spec.resourceClaims,
                                  that are used by this container.

                                  This field depends on the
                                  DynamicResourceAllocation feature gate.

                                  This field is immutable. It can only be set for containers.
                                items:
                                  description: ResourceClaim references one entry
                                    in PodSpec.ResourceClaims.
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
                      konnectivity:
                        description: |-
                          Konnectivity is a tunnel that nodes open to the control plane. Logs, exec and all webhook calls
                          go through it, so nodes may be behind NAT.
                        properties:
                          enabled:
                            description: Enabled is true unless it is set to false,
                              which removes the addon.
                            type: boolean
                        type: object
                      kubeProxy:
                        description: KubeProxy routes the tenant's Services on its
                          nodes.
                        properties:
                          config:
                            description: Config is merged into the KubeProxyConfiguration.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          enabled:
                            description: Enabled is true unless it is set to false,
                              which removes the addon.
                            type: boolean
                        type: object
                      loadBalancers:
                        description: LoadBalancers gives each Service of type LoadBalancer
                          one of the management cluster's, which leads to nodes that
                          are pods or microVMs.
                        properties:
                          enabled:
                            description: Enabled is true unless it is set to false,
                              which removes the addon.
                            type: boolean
                        type: object
                      manifests:
                        description: Manifests are applied inside the tenant, such
                          as a CNI's. An object that Berth made is pruned when no
                          source holds it any more.
                        items:
                          description: ManifestSource names an object of the tenant's
                            namespace, each of whose keys holds YAML or JSON documents,
                            plain or gzipped.
                          properties:
                            configMapName:
                              description: ConfigMapName names a ConfigMap.
                              maxLength: 253
                              minLength: 1
                              type: string
                            secretName:
                              description: SecretName names a Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretName and configMapName
                            rule: has(self.secretName) != has(self.configMapName)
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      storage:
                        description: Storage is the default StorageClass berth-local,
                          whose volumes are on the disks of nodes that are pods or
                          microVMs.
                        properties:
                          enabled:
                            description: Enabled is true unless it is set to false,
                              which removes the addon.
                            type: boolean
                        type: object
                    type: object
                  audit:
                    description: Audit turns on the audit log.
                    properties:
                      policy:
                        description: Policy is the policy itself, as YAML text.
                        maxLength: 65536
                        type: string
                      policyConfigMapName:
                        description: |-
                          PolicyConfigMapName names a ConfigMap of this namespace whose only key, or whose key
                          policy.yaml, holds the policy. A change to it replaces the pods.
                        maxLength: 253
                        type: string
                      toFile:
                        description: |-
                          ToFile writes the log to /shared/audit.log for a sidecar to ship, and not to the standard output of the kube-apiserver
                          container. The file is rotated at 50 MB, and two old ones are kept.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - message: set only one of policy and policyConfigMapName
                      rule: '!has(self.policy) || !has(self.policyConfigMapName)'
                  authentication:
                    description: Authentication adds ways to log in, beside client
                      certificates.
                    properties:
                      oidc:
                        description: OIDC lists the identity providers whose tokens
                          the API server accepts.
                        items:
                          description: OIDC is one identity provider.
                          properties:
                            audiences:
                              description: Audiences are the client IDs. A token must
                                be for one of them.
                              items:
                                maxLength: 256
                                type: string
                              maxItems: 16
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: atomic
                            certificateAuthority:
                              description: CertificateAuthority verifies the provider,
                                in PEM. The default is the image's public roots.
                              maxLength: 16384
                              type: string
                            groupsClaim:
                              description: GroupsClaim is the claim that lists the
                                user's groups. The default is none.
                              maxLength: 256
                              type: string
                            groupsPrefix:
                              description: GroupsPrefix goes before each group's name.
                                A token with a name or group that then begins with
                                "system:" is refused.
                              maxLength: 256
                              type: string
                            issuerURL:
                              description: IssuerURL is the provider's https URL,
                                exactly as its tokens give it.
                              maxLength: 512
                              type: string
                            usernameClaim:
                              description: UsernameClaim is the claim that names the
                                user. The default is sub.
                              maxLength: 256
                              type: string
                            usernamePrefix:
                              description: |-
                                UsernamePrefix goes before each user's name. As in kube-apiserver, the default is none for
                                the claim email, and otherwise the issuer's URL and "#".
                              maxLength: 256
                              type: string
                          required:
                          - audiences
                          - issuerURL
                          type: object
                        maxItems: 8
                        type: array
                        x-kubernetes-list-type: atomic
                      serviceAccountIssuer:
                        description: |-
                          ServiceAccountIssuer is the https URL that service account tokens name as their issuer, for
                          federation with a cloud. Tokens of the default issuer stay valid.
                        maxLength: 512
                        type: string
                    type: object
                  authorization:
                    description: Authorization adds a way to decide on requests, beside
                      RBAC.
                    properties:
                      webhook:
                        description: |-
                          Webhook is asked before RBAC, and may allow a request, deny it, or leave it to RBAC. It is not asked about the admin,
                          anonymous requests, nodes, the control plane, or the service accounts of kube-system.
                        properties:
                          certificateAuthority:
                            description: CertificateAuthority verifies the server,
                              in PEM. The default is the image's public roots.
                            maxLength: 16384
                            type: string
                          failurePolicy:
                            description: |-
                              FailurePolicy says what becomes of a request when the server gives no answer in 3 seconds. Deny, the default, refuses it.
                              NoOpinion leaves it to RBAC.
                            enum:
                            - Deny
                            - NoOpinion
                            type: string
                          url:
                            description: URL is the server's https URL. Like any webhook,
                              it is dialled from the tenant's nodes while the tunnel
                              is on.
                            maxLength: 512
                            type: string
                        required:
                        - url
                        type: object
                    type: object
                  backup:
                    description: Backup says where backups go, and when they are taken.
                    properties:
                      destination:
                        description: Destination is where backups go, unless a TenantBackup
                          names another.
                        properties:
                          encryptionSecretName:
                            description: |-
                              EncryptionSecretName names a Secret of this namespace whose entry "key", or whose only entry, is a
                              random text of at least 16 characters. Keep a copy outside the cluster: no backup opens without it.
                            maxLength: 253
                            minLength: 1
                            type: string
                          s3:
                            description: S3 is a bucket of S3 or a compatible server.
                            properties:
                              bucket:
                                description: Bucket names a bucket that exists.
                                maxLength: 255
                                minLength: 1
                                type: string
                              credentialsSecretName:
                                description: |-
                                  CredentialsSecretName names a Secret of this namespace with AWS_ACCESS_KEY_ID and
                                  AWS_SECRET_ACCESS_KEY. Optional entries: AWS_SESSION_TOKEN, and ca.crt to verify the server.
                                maxLength: 253
                                minLength: 1
                                type: string
                              endpoint:
                                description: Endpoint is the server's URL, such as
                                  https://s3.example.com. The default is Amazon's.
                                maxLength: 512
                                type: string
                              prefix:
                                description: Prefix is the folder in the bucket under
                                  which backups are put.
                                maxLength: 256
                                type: string
                              region:
                                description: Region is the bucket's region. The default
                                  is us-east-1.
                                maxLength: 64
                                type: string
                            required:
                            - bucket
                            - credentialsSecretName
                            type: object
                        required:
                        - encryptionSecretName
                        - s3
                        type: object
                      keep:
                        description: Keep is how many complete scheduled backups are
                          kept. Older ones are erased from the bucket. The default
                          is 7.
                        format: int32
                        maximum: 1000
                        minimum: 1
                        type: integer
                      schedule:
                        description: |-
                          Schedule is a cron expression of five fields, in UTC, or one such as @daily. The first backup is
                          taken as soon as the tenant has data. Without a schedule, backups are taken only on request.
                        maxLength: 128
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: a schedule needs a destination
                      rule: '!has(self.schedule) || size(self.schedule) == 0 || has(self.destination)'
                  certificates:
                    description: Certificates configures the certificates, and starts
                      rotations of the keys.
                    properties:
                      caSecretName:
                        description: |-
                          CASecretName names a Secret of this namespace with a CA of your own, as tls.crt and tls.key or
                          as ca.crt and ca.key. Berth never changes it. To move to another, put it there and raise rotation.ca.
                        maxLength: 253
                        type: string
                      leafLifetime:
                        description: |-
                          LeafLifetime is how long the control plane's certificates and the admin kubeconfig last: from 2m
                          to 87600h. The default is 8760h. They are renewed at two thirds of it, which replaces the pods.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be from 2m to 87600h, in hours, minutes and
                            seconds, such as 720h
                          rule: self.matches('^([0-9]+([.][0-9]+)?[hms])+$') && duration(self)
                            >= duration('2m') && duration(self) <= duration('87600h')
                      rotation:
                        description: Rotation starts the rotation of a key when its
                          number is raised.
                        properties:
                          ca:
                            description: CA replaces the cluster CA. Each node that
                              was joined by hand must be moved with "berth rotate-node".
                            format: int32
                            minimum: 0
                            type: integer
                          encryption:
                            description: Encryption replaces the key that encrypts
                              Secrets in the store.
                            format: int32
                            minimum: 0
                            type: integer
                          frontProxy:
                            description: FrontProxy replaces the CA with which aggregated
                              API servers verify the API server.
                            format: int32
                            minimum: 0
                            type: integer
                          kubeconfigs:
                            description: Kubeconfigs revokes every earlier kubeconfig
                              at once, and issues a new one for the admin. Nodes are
                              not affected.
                            format: int32
                            minimum: 0
                            type: integer
                          serviceAccount:
                            description: ServiceAccount replaces the key that signs
                              service account tokens.
                            format: int32
                            minimum: 0
                            type: integer
                          storeUser:
                            description: StoreUser replaces the user that the API
                              server connects to its store as.
                            format: int32
                            minimum: 0
                            type: integer
                          tunnel:
                            description: Tunnel replaces the CA of the tunnel.
                            format: int32
                            minimum: 0
                            type: integer
                        type: object
                      serviceAccountKeySecretName:
                        description: |-
                          ServiceAccountKeySecretName names a Secret of this namespace with your own key for signing service account tokens: RSA or ECDSA in PEM,
                          as sa.key, tls.key or its only entry. To move to another, put it there and raise rotation.serviceAccount.
                        maxLength: 253
                        type: string
                      serviceAccountOverlap:
                        description: |-
                          ServiceAccountOverlap is how long tokens of the old key stay valid in a rotation, if the tenant has
                          Nodes. The default is 25h, since a kubelet replaces each token within a day.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be at most 87600h, in hours, minutes and seconds,
                            such as 25h
                          rule: self.matches('^([0-9]+([.][0-9]+)?[hms])+$') && duration(self)
                            <= duration('87600h')
                    type: object
                  controlPlane:
                    default: {}
                    description: ControlPlane configures the pods that run the API
                      server, controller manager and scheduler.
                    properties:
                      affinity:
                        description: Affinity is the pods' affinity.
                        properties:
                          nodeAffinity:
                            description: Describes node affinity scheduling rules
                              for the pod.
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and adding
                                  "weight" to the sum if the node matches the corresponding matchExpressions; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: |-
                                    An empty preferred scheduling term matches all objects with implicit weight 0
                                    (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                                  properties:
                                    preference:
                                      description: A node selector term, associated
                                        with the corresponding weight.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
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
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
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
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      description: Weight associated with matching
                                        the corresponding nodeSelectorTerm, in the
                                        range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to an update), the system
                                  may or may not try to eventually evict the pod from its node.
                                properties:
                                  nodeSelectorTerms:
                                    description: Required. A list of node selector
                                      terms. The terms are ORed.
                                    items:
                                      description: |-
                                        A null or empty node selector term matches no objects. The requirements of
                                        them are ANDed.
                                        The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                      properties:
                                        matchExpressions:
                                          description: A list of node selector requirements
                                            by node's labels.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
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
                                        matchFields:
                                          description: A list of node selector requirements
                                            by node's fields.
                                          items:
                                            description: |-
                                              A node selector requirement is a selector that contains values, a key, and an operator
                                              that relates the key and values.
                                            properties:
                                              key:
                                                description: The label key that the
                                                  selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  Represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                                type: string
                                              values:
                                                description: |-
                                                  An array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. If the operator is Gt or Lt, the values
                                                  array must have a single element, which will be interpreted as an integer.
                                                  This array is replaced during a strategic merge patch.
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
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            description: Describes pod affinity scheduling rules (e.g.
                              co-locate this pod in the same node, zone, etc. as some
                              other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and adding
                                  "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: The weights of all of the matched WeightedPodAffinityTerm
                                    fields are added per-node to find the most preferred
                                    node(s)
                                  properties:
                                    podAffinityTerm:
                                      description: Required. A pod affinity term,
                                        associated with the corresponding weight.
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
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
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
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
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      description: |-
                                        weight associated with matching the corresponding podAffinityTerm,
                                        in the range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to a pod label update), the
                                  system may or may not try to eventually evict the pod from its node.
                                  When there are multiple elements, the lists of nodes corresponding to each
                                  podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                items:
                                  description: |-
                                    Defines a set of pods (namely those matching the labelSelector
                                    relative to the given namespace(s)) that this pod should be
                                    co-located (affinity) or not co-located (anti-affinity) with,
                                    where co-located is defined as running on a node whose value of
                                    the label with key <topologyKey> matches that of any node on which
                                    a pod of the set of pods is running
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            description: Describes pod anti-affinity scheduling rules
                              (e.g. avoid putting this pod in the same node, zone,
                              etc. as some other pod(s)).
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  The scheduler will prefer to schedule pods to nodes that satisfy
                                  the anti-affinity expressions specified by this field, but it may choose
                                  a node that violates one or more of the expressions. The node that is
                                  most preferred is the one with the greatest sum of weights, i.e.
                                  for each node that meets all of the scheduling requirements (resource
                                  request, requiredDuringScheduling anti-affinity expressions, etc.),
                                  compute a sum by iterating through the elements of this field and subtracting
                                  "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                                  node(s) with the highest sum are the most preferred.
                                items:
                                  description: The weights of all of the matched WeightedPodAffinityTerm
                                    fields are added per-node to find the most preferred
                                    node(s)
                                  properties:
                                    podAffinityTerm:
                                      description: Required. A pod affinity term,
                                        associated with the corresponding weight.
                                      properties:
                                        labelSelector:
                                          description: |-
                                            A label query over a set of resources, in this case pods.
                                            If it's null, this PodAffinityTerm matches with no Pods.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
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
                                        matchLabelKeys:
                                          description: |-
                                            MatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                            Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          description: |-
                                            MismatchLabelKeys is a set of pod label keys to select which pods will
                                            be taken into consideration. The keys are used to lookup values from the
                                            incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                            to select the group of existing pods which pods will be taken into consideration
                                            for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                            pod labels will be ignored. The default value is empty.
                                            The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                            Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          description: |-
                                            A label query over the set of namespaces that the term applies to.
                                            The term is applied to the union of the namespaces selected by this field
                                            and the ones listed in the namespaces field.
                                            null selector and null or empty namespaces list means "this pod's namespace".
                                            An empty selector ({}) matches all namespaces.
                                          properties:
                                            matchExpressions:
                                              description: matchExpressions is a list
                                                of label selector requirements. The
                                                requirements are ANDed.
                                              items:
                                                description: |-
                                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                                  relates the key and values.
                                                properties:
                                                  key:
                                                    description: key is the label
                                                      key that the selector applies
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
                                        namespaces:
                                          description: |-
                                            namespaces specifies a static list of namespace names that the term applies to.
                                            The term is applied to the union of the namespaces listed in this field
                                            and the ones selected by namespaceSelector.
                                            null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          description: |-
                                            This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                            the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                            whose value of the label with key topologyKey matches that of any node on which any of the
                                            selected pods is running.
                                            Empty topologyKey is not allowed.
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      description: |-
                                        weight associated with matching the corresponding podAffinityTerm,
                                        in the range 1-100.
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                description: |-
                                  If the anti-affinity requirements specified by this field are not met at
                                  scheduling time, the pod will not be scheduled onto the node.
                                  If the anti-affinity requirements specified by this field cease to be met
                                  at some point during pod execution (e.g. due to a pod label update), the
                                  system may or may not try to eventually evict the pod from its node.
                                  When there are multiple elements, the lists of nodes corresponding to each
                                  podAffinityTerm are intersected, i.e. all terms must be satisfied.
                                items:
                                  description: |-
                                    Defines a set of pods (namely those matching the labelSelector
                                    relative to the given namespace(s)) that this pod should be
                                    co-located (affinity) or not co-located (anti-affinity) with,
                                    where co-located is defined as running on a node whose value of
                                    the label with key <topologyKey> matches that of any node on which
                                    a pod of the set of pods is running
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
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
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                      apiServer:
                        description: APIServer configures the kube-apiserver container.
                        properties:
                          extraArgs:
                            description: ExtraArgs are flags that follow Berth's own.
                              A flag may repeat. Flags that Berth owns are refused.
                            items:
                              description: Arg is one command-line flag.
                              properties:
                                name:
                                  description: Name is the flag's name, such as event-ttl.
                                    Leading dashes are optional.
                                  maxLength: 128
                                  minLength: 1
                                  type: string
                                value:
                                  description: Value is passed exactly as written.
                                    A boolean flag needs "true" or "false".
                                  maxLength: 4096
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          extraVolumes:
                            description: ExtraVolumes are Secrets and ConfigMaps of
                              this namespace, mounted read-only.
                            items:
                              description: Volume mounts one Secret or ConfigMap as
                                a folder.
                              properties:
                                configMapName:
                                  description: ConfigMapName names a ConfigMap of
                                    this namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                mountPath:
                                  description: MountPath is the absolute path of the
                                    folder in the container.
                                  maxLength: 256
                                  type: string
                                name:
                                  description: Name is only a note for the reader.
                                    Berth does not use it.
                                  maxLength: 63
                                  type: string
                                secretName:
                                  description: SecretName names a Secret of this namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - mountPath
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretName and configMapName
                                rule: has(self.secretName) != has(self.configMapName)
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          gcPercent:
                            description: 'GCPercent is the program''s GOGC: more spends
                              memory to save CPU. Unset, Go''s 100 applies.'
                            format: int32
                            maximum: 1000
                            minimum: 10
                            type: integer
                          resources:
                            description: Resources replaces the container's default
                              requests and memory limit.
                            properties:
                              claims:
                                description: |-
                                  Claims lists the names of resources, defined in spec.resourceClaims,
                                  that are used by this container.

                                  This field depends on the
                                  DynamicResourceAllocation feature gate.

                                  This field is immutable. It can only be set for containers.
                                items:
                                  description: ResourceClaim references one entry
                                    in PodSpec.ResourceClaims.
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
                      controllerManager:
                        description: ControllerManager configures the kube-controller-manager
                          container.
                        properties:
                          extraArgs:
                            description: ExtraArgs are flags that follow Berth's own.
                              A flag may repeat. Flags that Berth owns are refused.
                            items:
                              description: Arg is one command-line flag.
                              properties:
                                name:
                                  description: Name is the flag's name, such as event-ttl.
                                    Leading dashes are optional.
                                  maxLength: 128
                                  minLength: 1
                                  type: string
                                value:
                                  description: Value is passed exactly as written.
                                    A boolean flag needs "true" or "false".
                                  maxLength: 4096
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          extraVolumes:
                            description: ExtraVolumes are Secrets and ConfigMaps of
                              this namespace, mounted read-only.
                            items:
                              description: Volume mounts one Secret or ConfigMap as
                                a folder.
                              properties:
                                configMapName:
                                  description: ConfigMapName names a ConfigMap of
                                    this namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                mountPath:
                                  description: MountPath is the absolute path of the
                                    folder in the container.
                                  maxLength: 256
                                  type: string
                                name:
                                  description: Name is only a note for the reader.
                                    Berth does not use it.
                                  maxLength: 63
                                  type: string
                                secretName:
                                  description: SecretName names a Secret of this namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - mountPath
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretName and configMapName
                                rule: has(self.secretName) != has(self.configMapName)
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          gcPercent:
                            description: 'GCPercent is the program''s GOGC: more spends
                              memory to save CPU. Unset, Go''s 100 applies.'
                            format: int32
                            maximum: 1000
                            minimum: 10
                            type: integer
                          resources:
                            description: Resources replaces the container's default
                              requests and memory limit.
                            properties:
                              claims:
                                description: |-
                                  Claims lists the names of resources, defined in spec.resourceClaims,
                                  that are used by this container.

                                  This field depends on the
                                  DynamicResourceAllocation feature gate.

                                  This field is immutable. It can only be set for containers.
                                items:
                                  description: ResourceClaim references one entry
                                    in PodSpec.ResourceClaims.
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
                      imagePullSecrets:
                        description: ImagePullSecrets are Secrets of this namespace
                          with which to pull the images.
                        items:
                          description: |-
                            LocalObjectReference contains enough information to let you locate the
                            referenced object inside the same namespace.
                          properties:
                            name:
                              default: ""
                              description: |-
                                Name of the referent.
                                This field is effectively required, but due to backwards compatibility is
                                allowed to be empty. Instances of this type with an empty value here are
                                almost certainly wrong.
                                More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: NodeSelector limits the pods to management nodes
                          with these labels.
                        maxProperties: 32
                        type: object
                      podAnnotations:
                        additionalProperties:
                          type: string
                        description: |-
                          PodAnnotations are put on the same pods. Other programs act on annotations, so a TenantPolicy must allow each key, except
                          prometheus.io/*, karpenter.sh/do-not-disrupt and cluster-autoscaler.kubernetes.io/safe-to-evict.
                        maxProperties: 64
                        type: object
                      podLabels:
                        additionalProperties:
                          type: string
                        description: PodLabels are put on the control plane's pods
                          and the tunnel's. Keys of Berth and of Kubernetes itself
                          are refused.
                        maxProperties: 64
                        type: object
                      priorityClassName:
                        description: PriorityClassName is the pods' priority class.
                          The default is the chart's berth-control-plane.
                        maxLength: 253
                        type: string
                      replicas:
                        description: Replicas is the number of pods, from 1 to 10.
                          They spread over zones and nodes where they can. The default
                          is 1.
                        format: int32
                        maximum: 10
                        minimum: 1
                        type: integer
                      scheduler:
                        description: Scheduler configures the kube-scheduler container.
                        properties:
                          extraArgs:
                            description: ExtraArgs are flags that follow Berth's own.
                              A flag may repeat. Flags that Berth owns are refused.
                            items:
                              description: Arg is one command-line flag.
                              properties:
                                name:
                                  description: Name is the flag's name, such as event-ttl.
                                    Leading dashes are optional.
                                  maxLength: 128
                                  minLength: 1
                                  type: string
                                value:
                                  description: Value is passed exactly as written.
                                    A boolean flag needs "true" or "false".
                                  maxLength: 4096
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          extraVolumes:
                            description: ExtraVolumes are Secrets and ConfigMaps of
                              this namespace, mounted read-only.
                            items:
                              description: Volume mounts one Secret or ConfigMap as
                                a folder.
                              properties:
                                configMapName:
                                  description: ConfigMapName names a ConfigMap of
                                    this namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                mountPath:
                                  description: MountPath is the absolute path of the
                                    folder in the container.
                                  maxLength: 256
                                  type: string
                                name:
                                  description: Name is only a note for the reader.
                                    Berth does not use it.
                                  maxLength: 63
                                  type: string
                                secretName:
                                  description: SecretName names a Secret of this namespace.
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - mountPath
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretName and configMapName
                                rule: has(self.secretName) != has(self.configMapName)
                            maxItems: 16
                            type: array
                            x-kubernetes-list-type: atomic
                          gcPercent:
                            description: 'GCPercent is the program''s GOGC: more spends
                              memory to save CPU. Unset, Go''s 100 applies.'
                            format: int32
                            maximum: 1000
                            minimum: 10
                            type: integer
                          resources:
                            description: Resources replaces the container's default
                              requests and memory limit.
                            properties:
                              claims:
                                description: |-
                                  Claims lists the names of resources, defined in spec.resourceClaims,
                                  that are used by this container.

                                  This field depends on the
                                  DynamicResourceAllocation feature gate.

                                  This field is immutable. It can only be set for containers.
                                items:
                                  description: ResourceClaim references one entry
                                    in PodSpec.ResourceClaims.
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
                      shutdownDelay:
                        description: |-
                          ShutdownDelay is how long an API server goes on serving after it is told to stop, so that whatever sends it connections
                          can drop it first. It is at most 2m. The default is 30s for an endpoint of type LoadBalancer, and otherwise 4s.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be whole minutes and seconds with their units,
                            such as 45s or 1m30s, and at most 2m
                          rule: self.matches('^([0-9]+[ms])+$') && duration(self)
                            <= duration('2m')
                      sidecars:
                        description: Sidecars run beside each API server. A TenantPolicy
                          must allow their images.
                        items:
                          description: |-
                            Sidecar is a container that starts before the API server and stops after it. It runs with the "restricted" Pod Security
                            level and a read-only root, and can write to /shared. It gets none of the tenant's keys. While it is down, its pod is not ready.
                          properties:
                            args:
                              description: Args follow the command. As in any pod,
                                $(NAME) stands for a variable of env.
                              items:
                                maxLength: 4096
                                type: string
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              description: Command replaces the image's entrypoint.
                              items:
                                maxLength: 4096
                                type: string
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              description: Env are the container's variables.
                              items:
                                description: EnvVar represents an environment variable
                                  present in a Container.
                                properties:
                                  name:
                                    description: |-
                                      Name of the environment variable.
                                      May consist of any printable ASCII characters except '='.
                                    type: string
                                  value:
                                    description: |-
                                      Variable references $(VAR_NAME) are expanded
                                      using the previously defined environment variables in the container and
                                      any service environment variables. If a variable cannot be resolved,
                                      the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                      "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                      Escaped references will never be expanded, regardless of whether the variable
                                      exists or not.
                                      Defaults to "".
                                    type: string
                                  valueFrom:
                                    description: Source for the environment variable's
                                      value. Cannot be used if value is not empty.
                                    properties:
                                      configMapKeyRef:
                                        description: Selects a key of a ConfigMap.
                                        properties:
                                          key:
                                            description: |-
                                              The key to select from the ConfigMap's Data field.
                                              Keys in the BinaryData field are not currently propagated to container env vars.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the ConfigMap
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        description: |-
                                          Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                          spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                        properties:
                                          apiVersion:
                                            description: Version of the schema the
                                              FieldPath is written in terms of, defaults
                                              to "v1".
                                            type: string
                                          fieldPath:
                                            description: Path of the field to select
                                              in the specified API version.
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        description: |-
                                          FileKeyRef selects a key of the env file.
                                          Requires the EnvFiles feature gate to be enabled.
                                        properties:
                                          key:
                                            description: |-
                                              The key within the env file. An invalid key will prevent the pod from starting.
                                              The keys defined within a source may consist of any printable ASCII characters except '='.
                                              During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                            type: string
                                          optional:
                                            default: false
                                            description: |-
                                              Specify whether the file or its key must be defined. If the file or key
                                              does not exist, then the env var is not published.
                                              If optional is set to true and the specified key does not exist,
                                              the environment variable will not be set in the Pod's containers.

                                              If optional is set to false and the specified key does not exist,
                                              an error will be returned during Pod creation.
                                            type: boolean
                                          path:
                                            description: |-
                                              The path within the volume from which to select the file.
                                              Must be relative and may not contain the '..' path or start with '..'.
                                            type: string
                                          volumeName:
                                            description: The name of the volume mount
                                              containing the env file.
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        description: |-
                                          Selects a resource of the container: only resources limits and requests
                                          (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                        properties:
                                          containerName:
                                            description: 'Container name: required
                                              for volumes, optional for env vars'
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Specifies the output format
                                              of the exposed resources, defaults to
                                              "1"
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            description: 'Required: resource to select'
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        description: Selects a key of a secret in
                                          the pod's namespace
                                        properties:
                                          key:
                                            description: The key of the secret to
                                              select from.  Must be a valid secret
                                              key.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the Secret
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            extraVolumes:
                              description: ExtraVolumes are Secrets and ConfigMaps
                                of this namespace, mounted read-only.
                              items:
                                description: Volume mounts one Secret or ConfigMap
                                  as a folder.
                                properties:
                                  configMapName:
                                    description: ConfigMapName names a ConfigMap of
                                      this namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  mountPath:
                                    description: MountPath is the absolute path of
                                      the folder in the container.
                                    maxLength: 256
                                    type: string
                                  name:
                                    description: Name is only a note for the reader.
                                      Berth does not use it.
                                    maxLength: 63
                                    type: string
                                  secretName:
                                    description: SecretName names a Secret of this
                                      namespace.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - mountPath
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of secretName and configMapName
                                  rule: has(self.secretName) != has(self.configMapName)
                              maxItems: 16
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              description: Image is the container's.
                              maxLength: 512
                              type: string
                            name:
                              description: Name is the container's.
                              maxLength: 50
                              type: string
                            resources:
                              description: Resources replaces the default, which requests
                                10m and 32Mi, and limits memory to 256Mi.
                              properties:
                                claims:
                                  description: |-
                                    Claims lists the names of resources, defined in spec.resourceClaims,
                                    that are used by this container.

                                    This field depends on the
                                    DynamicResourceAllocation feature gate.

                                    This field is immutable. It can only be set for containers.
                                  items:
                                    description: ResourceClaim references one entry
                                      in PodSpec.ResourceClaims.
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
                          required:
                          - image
                          - name
                          type: object
                        maxItems: 8
                        type: array
                        x-kubernetes-list-type: atomic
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
                  dataStore:
                    default: {}
                    description: DataStore chooses the etcd that holds the tenant's
                      data.
                    properties:
                      name:
                        description: |-
                          Name names a DataStore. The default is the one with the fewest tenants, among those that take new ones.
                          Naming another store moves the tenant there while it serves.
                        maxLength: 253
                        type: string
                      quota:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          Quota is the most that the tenant's objects may take up in the store, from 2Mi to 1Ti. The default is 512Mi.
                          A write that would pass it is refused. Deletions and the leases of nodes and leaders always pass.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be from 2Mi to 1Ti, such as 512Mi
                          rule: isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('2Mi'))
                            >= 0 && quantity(string(self)).compareTo(quantity('1Ti'))
                            <= 0
                    type: object
                  deletionPolicy:
                    description: |-
                      DeletionPolicy says what happens to data and keys when the tenant is deleted. Delete keeps them for
                      the chart's deletion.gracePeriod, in which berth undelete brings the tenant back. Purge erases them at once.
                      Retain keeps them without end, and the next tenant of the same name in the same namespace takes them up again. The default is Delete.
                    enum:
                    - Delete
                    - Retain
                    - Purge
                    type: string
                  deletionProtection:
                    description: DeletionProtection refuses the deletion of the tenant
                      and of its namespace, and whatever would replace its data.
                    type: boolean
                  encryption:
                    description: Encryption says how Secrets are encrypted in the
                      store. By default Berth's own key for the tenant does that.
                    properties:
                      kmsSocket:
                        description: |-
                          KMSSocket is the socket in /shared on which a sidecar serves the KMS v2 API, such as /shared/kms.sock. That plugin then
                          guards each Secret that is written. It can be added to a new or hibernated tenant, and never removed.
                        maxLength: 100
                        type: string
                    type: object
                  endpoint:
                    default: {}
                    description: Endpoint says how clients reach the API server.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are put on the Service.
                        maxProperties: 64
                        type: object
                      externalTrafficPolicy:
                        description: |-
                          ExternalTrafficPolicy is that of both Services. Local keeps clients' addresses, and needs type LoadBalancer, or
                          type NodePort with a host that leads to the nodes which run the pods.
                        enum:
                        - Cluster
                        - Local
                        type: string
                      extraSANs:
                        description: ExtraSANs are further DNS names and IP addresses
                          for the API server's certificate.
                        items:
                          maxLength: 255
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      host:
                        description: |-
                          Host is the DNS name or IP address that clients are given. The default is the load balancer's
                          address, the Service's cluster IP, or for NodePort the chart's endpoint.host, else a node's
                          address. After a change, the certificate keeps the old host until retiredHosts lists it.
                        maxLength: 255
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are put on the Service and on the tunnel's.
                          Keys of Berth and of Kubernetes itself are refused.
                        maxProperties: 64
                        type: object
                      loadBalancerClass:
                        description: LoadBalancerClass is the Service's load balancer
                          class. Only for type LoadBalancer.
                        maxLength: 253
                        type: string
                      port:
                        description: |-
                          Port is the port that clients are given. For NodePort the default is assigned once and kept.
                          For the other types it is 6443, unless the chart's platform.loadBalancerOnNodes holds.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      retiredHosts:
                        description: RetiredHosts are entries of status.endpoint.previousHosts
                          that the certificate should drop.
                        items:
                          maxLength: 255
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      sourceRanges:
                        description: SourceRanges are the CIDRs that the load balancer
                          or the gateway admits. Only for the types LoadBalancer and
                          Gateway.
                        items:
                          maxLength: 64
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      tunnelAnnotations:
                        additionalProperties:
                          type: string
                        description: |-
                          TunnelAnnotations are put on the tunnel's Service, which has a load balancer of its own. The
                          default is annotations; set this where those name one address or DNS record.
                        maxProperties: 64
                        type: object
                      tunnelPort:
                        description: |-
                          TunnelPort is the port to which nodes open the tunnel. For NodePort the default is assigned
                          once and kept. For the other types it is 8132, with the same exception as for port.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      type:
                        description: |-
                          Type is the type of the tenant's own Service, or Gateway for the address that the whole fleet shares.
                          With Gateway, the host is NAME.NAMESPACE and the chart's gateway.domain. The default is NodePort.
                        enum:
                        - NodePort
                        - LoadBalancer
                        - ClusterIP
                        - Gateway
                        type: string
                    type: object
                  hibernated:
                    description: Hibernated stops the control plane until this is
                      unset. Data, keys and address stay.
                    type: boolean
                  kubelet:
                    description: Kubelet sets the configuration that joining nodes
                      read.
                    properties:
                      config:
                        description: Config is merged into the KubeletConfiguration.
                          Nodes read it when they join or are upgraded.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  maintenanceWindow:
                    description: MaintenanceWindow is when a FleetRollout may begin
                      to change the tenant. Without one, it may at any time.
                    properties:
                      duration:
                        description: Duration is how long it stays open.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration of at least 1m, such as 4h
                          rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                            && duration(self) >= duration('1m')
                      schedule:
                        description: 'Schedule is when the window opens: a cron expression
                          of five fields, such as "0 2 * * sat".'
                        maxLength: 128
                        type: string
                      timeZone:
                        description: TimeZone is the schedule's, by its IANA name,
                          such as Europe/Lisbon. The default is UTC.
                        maxLength: 64
                        type: string
                    required:
                    - duration
                    - schedule
                    type: object
                  network:
                    description: Network holds the tenant's own address ranges. It
                      cannot be changed. Without it, each of its fields has its default.
                    properties:
                      dnsDomain:
                        default: cluster.local
                        description: DNSDomain is the suffix of Services' DNS names.
                        maxLength: 200
                        type: string
                      podCIDRs:
                        default:
                        - 10.244.0.0/16
                        description: PodCIDRs are the ranges from which nodes get
                          their pod ranges.
                        items:
                          maxLength: 64
                          type: string
                        maxItems: 2
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: each must be a CIDR, such as 10.244.0.0/16
                          rule: self.all(c, isCIDR(c.trim()))
                      serviceCIDRs:
                        default:
                        - 10.96.0.0/12
                        description: ServiceCIDRs are the ranges of Services' cluster
                          IPs, in the same order of families as podCIDRs.
                        items:
                          maxLength: 64
                          type: string
                        maxItems: 2
                        minItems: 1
                        type: array
                        x-kubernetes-list-type: atomic
                        x-kubernetes-validations:
                        - message: each must be a CIDR, such as 10.96.0.0/12
                          rule: self.all(c, isCIDR(c.trim()))
                    type: object
                    x-kubernetes-validations:
                    - message: podCIDRs and serviceCIDRs overlap; choose ranges that
                        share no address
                      rule: self.podCIDRs.all(p, self.serviceCIDRs.all(s, !isCIDR(p.trim())
                        || !isCIDR(s.trim()) || !(cidr(p.trim()).containsCIDR(s.trim())
                        || cidr(s.trim()).containsCIDR(p.trim()))))
                    - message: podCIDRs and serviceCIDRs must list the same IP families
                        in the same order; for IPv6, set both
                      rule: self.podCIDRs.map(c, c.contains(':')) == self.serviceCIDRs.map(c,
                        c.contains(':'))
                  sleep:
                    description: Sleep stops the control plane while nobody needs
                      it. The next connection through the gateway starts it again.
                    properties:
                      after:
                        description: |-
                          After is how long no client may have used the tenant, from 5s on. It needs endpoint.type Gateway.
                          A tenant whose nodes run workloads does not sleep for this reason.
                        maxLength: 64
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration of at least 5s in the units
                            s, m and h, such as 30m or 48h
                          rule: self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$')
                            && duration(self) >= duration('5s')
                      schedule:
                        description: Schedule puts the tenant to sleep and wakes it
                          by the clock, whatever its nodes run.
                        properties:
                          sleep:
                            description: Sleep is a cron expression of five fields,
                              such as "0 20 * * 1-5".
                            maxLength: 128
                            type: string
                          timeZone:
                            description: TimeZone is that of both, by its IANA name,
                              such as Europe/Lisbon. The default is UTC.
                            maxLength: 64
                            type: string
                          wake:
                            description: Wake is a cron expression of five fields,
                              such as "0 7 * * 1-5".
                            maxLength: 128
                            type: string
                        required:
                        - sleep
                        - wake
                        type: object
                    type: object
                  templateName:
                    description: TemplateName names a TenantTemplate, which supplies
                      the fields that this spec leaves out, and node pools.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: must be a name of lower-case letters, digits, '-' and
                        '.', with no spaces
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                  ttl:
                    description: TTL is how long after its creation the tenant is
                      deleted, unless deletionProtection is set. Raise it to keep
                      the tenant for longer.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 1s in the units s, m
                        and h, such as 72h
                      rule: self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$')
                        && duration(self) >= duration('1s')
                  version:
                    description: |-
                      Version is a Kubernetes version with its patch number, from v1.32.0 on, such as v1.34.3. The "v" is optional.
                      A version several minors ahead is reached one minor at a time. A FleetRollout can raise it,
                      through the annotation berth.dev/minimum-version. It is required without a templateName.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a whole Kubernetes release from v1.32.0 on,
                        such as v1.34.3
                      rule: self.trim().matches('^[vV]?1[.](3[2-9]|[4-9][0-9]|[1-9][0-9]{2})[.](0|[1-9][0-9]{0,2})$')
                type: object
                x-kubernetes-validations:
                - message: a template cannot name another template
                  rule: '!has(self.templateName)'
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status says whether the template is valid, and who uses it.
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
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              outdatedTenants:
                default: 0
                description: OutdatedTenants is the number of them that have another
                  revision.
                format: int32
                type: integer
              revision:
                description: Revision is a digest of the spec.
                type: string
              tenants:
                default: 0
                description: Tenants is the number of tenants that name the template.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
