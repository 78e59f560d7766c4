version: "2"
run:
  build-tags: [apiserver, e2e]
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, noctx, revive, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # Imports run one way: main, service, controller, resource, shared internals, pkg.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: k8s.io/kubernetes, desc: kubeadm's libraries would make an operator upgrade change tenants}
        public:
          files: ["**/pkg/apis/**", "**/pkg/chain/**", "**/pkg/cli/**", "**/pkg/project/**", "**/flag/*.go", "**/server/*.go"]
          deny:
            - {pkg: berth.dev/berth/service, desc: the service imports these packages and not the reverse}
        internals:
          files: ["**/service/internal/**"]
          deny:
            - {pkg: berth.dev/berth/service$, desc: the service imports its internals and not the reverse}
            - {pkg: berth.dev/berth/flag, desc: settings arrive through a Config}
            - {pkg: berth.dev/berth/server, desc: only the service serves HTTP}
        shared:
          files:
            - "**/service/internal/**"
            - "**/service/agent/**"
            - "!**/service/internal/tenant/**"
            - "!**/service/internal/datastore/**"
            - "!**/service/internal/backup/**"
            - "!**/service/internal/restore/**"
            - "!**/service/internal/host/**"
            - "!**/service/internal/nodepool/**"
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant$, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/tenant/, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/datastore, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/backup, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/restore, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/host$, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/host/, desc: shared code knows no controller}
            - {pkg: berth.dev/berth/service/internal/nodepool, desc: shared code knows no controller}
        tenant:
          files: ["**/service/internal/tenant/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/datastore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/backup, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/restore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/nodepool, desc: controllers do not import each other}
        datastore:
          files: ["**/service/internal/datastore/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/tenant/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/backup, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/restore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/nodepool, desc: controllers do not import each other}
        backup:
          files: ["**/service/internal/backup/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/tenant/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/datastore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/restore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/nodepool, desc: controllers do not import each other}
        restore:
          files: ["**/service/internal/restore/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/tenant/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/datastore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/backup, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/nodepool, desc: controllers do not import each other}
        host:
          files: ["**/service/internal/host/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/tenant/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/datastore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/backup, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/restore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/nodepool, desc: controllers do not import each other}
        nodepool:
          files: ["**/service/internal/nodepool/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/tenant/, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/datastore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/backup, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/restore, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host$, desc: controllers do not import each other}
            - {pkg: berth.dev/berth/service/internal/host/, desc: controllers do not import each other}
        resources:
          files: ["**/service/internal/*/*/*.go", "**/service/internal/*/resource/**"]
          deny:
            - {pkg: berth.dev/berth/service/internal/tenant/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/datastore/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/backup/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/restore/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/host/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/nodepool/resource, desc: only a chain imports resources}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [berth.dev/berth]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
