---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: tenantrestores.berth.dev
spec:
  group: berth.dev
  names:
    categories:
    - berth
    kind: TenantRestore
    listKind: TenantRestoreList
    plural: tenantrestores
    singular: tenantrestore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.phase
      name: Phase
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
        description: |-
          TenantRestore puts a tenant back to a backup, or makes the tenant from it, or undoes an earlier restore.
          It runs once, and fails if it has not begun to copy within an hour. The data that it replaces is kept for the grace period.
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
            description: Spec is the restore that is asked for. It cannot be changed.
            properties:
              backupName:
                description: BackupName names a TenantBackup of this namespace.
                maxLength: 253
                minLength: 1
                type: string
              backupTenantID:
                description: |-
                  BackupTenantID is the ID of the tenant that the backup must be of. With it, a tenant takes a backup of
                  another one, such as an earlier tenant of its name, and keeps its own keys and address.
                maxLength: 63
                type: string
              clusterName:
                description: |-
                  ClusterName names a TenantCluster of this namespace. One that does not exist is made from the backup: under the
                  backup's own namespace and name with its keys and address, and under any other as a clone with new ones.
                maxLength: 253
                minLength: 1
                type: string
              createOnly:
                description: CreateOnly makes the restore fail if the name has a tenant
                  or retained data, so that it replaces nothing.
                type: boolean
              dataStoreName:
                description: |-
                  DataStoreName names the DataStore to restore into. The default is the tenant's own, or for a new
                  tenant the least used one that can take the backup.
                maxLength: 253
                type: string
              quota:
                anyOf:
                - type: integer
                - type: string
                description: Quota is the spec.dataStore.quota of a tenant that the
                  restore makes. The default is the backup's, up to 512Mi.
                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be from 2Mi to 1Ti, such as 512Mi
                  rule: isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('2Mi'))
                    >= 0 && quantity(string(self)).compareTo(quantity('1Ti')) <= 0
              source:
                description: Source names a backup in a bucket, for when its TenantBackup
                  is gone.
                properties:
                  destination:
                    description: Destination is the bucket, and the key that the backup
                      was encrypted with.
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
                            description: Endpoint is the server's URL, such as https://s3.example.com.
                              The default is Amazon's.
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
                  location:
                    description: Location is the backup's key in the bucket, as its
                      TenantBackup's status gave it, or s3://bucket/key.
                    maxLength: 1024
                    minLength: 1
                    type: string
                required:
                - destination
                - location
                type: object
              undo:
                description: Undo brings back the data that an earlier restore replaced.
                  An empty object undoes the last one.
                properties:
                  prefix:
                    description: Prefix is the status.previousDataStore.prefix of
                      the restore to undo. The default is the last one's.
                    maxLength: 128
                    type: string
                type: object
            required:
            - clusterName
            type: object
            x-kubernetes-validations:
            - message: cannot be changed; create another TenantRestore
              rule: self == oldSelf
            - message: set exactly one of backupName, source and undo
              rule: '[has(self.backupName), has(self.source), has(self.undo)].exists_one(set,
                set)'
          status:
            default:
              observedGeneration: -1
            description: Status is how far the restore has come.
            properties:
              checksum:
                description: Checksum is the SHA-256 that the backup's last line holds.
                type: string
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and Paused.
                  Ready is True once the phase is Complete, and until then says why
                  not.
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
              dataStore:
                description: DataStore says where the restored data goes.
                properties:
                  name:
                    description: Name names the DataStore.
                    type: string
                  prefix:
                    description: Prefix is the etcd key prefix of the data.
                    type: string
                type: object
              destination:
                description: Destination is the bucket that holds it.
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
                        description: Endpoint is the server's URL, such as https://s3.example.com.
                          The default is Amazon's.
                        maxLength: 512
                        type: string
                      prefix:
                        description: Prefix is the folder in the bucket under which
                          backups are put.
                        maxLength: 256
                        type: string
                      region:
                        description: Region is the bucket's region. The default is
                          us-east-1.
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
              failures:
                description: Failures counts the failed tries of the step. Before
                  Starting, the fifteenth ends the restore.
                format: int32
                type: integer
              finishedAt:
                description: FinishedAt is when the phase became Complete or Failed.
                format: date-time
                type: string
              leftIn:
                description: LeftIn names a DataStore that was down during the cleanup,
                  and still holds a partial copy of the data or a record of the tenant.
                type: string
              location:
                description: Location is the backup's key in the bucket, prefix included.
                  For a TenantRestore that is an undo, it is the prefix of the kept
                  data.
                type: string
              objects:
                description: Objects is the number of keys in the backup.
                format: int64
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              phase:
                description: Phase is Pending, Running, Complete or Failed.
                type: string
              previousDataStore:
                description: PreviousDataStore says where the data was that the restore
                  replaces.
                properties:
                  name:
                    description: Name names the DataStore.
                    type: string
                  prefix:
                    description: Prefix is the etcd key prefix of the data.
                    type: string
                type: object
              retryAt:
                description: RetryAt is when the step is tried again after a failure.
                format: date-time
                type: string
              revision:
                description: Revision is the store's revision at which the backup
                  was taken.
                format: int64
                type: integer
              startedAt:
                description: StartedAt is when the phase became Running.
                format: date-time
                type: string
              step:
                description: Step is Verifying, Stopping, Copying or Starting. After
                  a failure it is the step that failed.
                type: string
              version:
                description: Version is the newest Kubernetes version that had run
                  on the data.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
