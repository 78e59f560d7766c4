version: "2"
run:
  build-tags: [apiserver, e2e]
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, lll, misspell, noctx, revive, unparam]
  exclusions:
    rules:
      - {linters: [lll], source: "kubebuilder:"}
  settings:
    lll: {line-length: 160}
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
          files: ["**/service/internal/**", "**/service/agent/**", "!**/service/internal/controller/**"]
          deny: &controllers
            - {pkg: berth.dev/berth/service/internal/controller, desc: only the service imports a controller}
        tenant:
          files: ["**/controller/tenant/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/tenant$, berth.dev/berth/service/internal/controller/tenant/]
          deny: *controllers
        datastore:
          files: ["**/controller/datastore/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/datastore$, berth.dev/berth/service/internal/controller/datastore/]
          deny: *controllers
        backup:
          files: ["**/controller/backup/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/backup$, berth.dev/berth/service/internal/controller/backup/]
          deny: *controllers
        restore:
          files: ["**/controller/restore/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/restore$, berth.dev/berth/service/internal/controller/restore/]
          deny: *controllers
        host:
          files: ["**/controller/host/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/host$, berth.dev/berth/service/internal/controller/host/]
          deny: *controllers
        nodepool:
          files: ["**/controller/nodepool/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/nodepool$, berth.dev/berth/service/internal/controller/nodepool/]
          deny: *controllers
        disk:
          files: ["**/controller/disk/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/disk$]
          deny: *controllers
        capi:
          files: ["**/controller/capi/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/capi$, berth.dev/berth/service/internal/controller/capi/]
          deny: *controllers
        rollout:
          files: ["**/controller/rollout/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/rollout$, berth.dev/berth/service/internal/controller/rollout/]
          deny: *controllers
        tenantpolicy:
          files: ["**/controller/tenantpolicy/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/tenantpolicy$, berth.dev/berth/service/internal/controller/tenantpolicy/]
          deny: *controllers
        tenanttemplate:
          files: ["**/controller/tenanttemplate/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/tenanttemplate$, berth.dev/berth/service/internal/controller/tenanttemplate/]
          deny: *controllers
        tenantpool:
          files: ["**/controller/tenantpool/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/tenantpool$, berth.dev/berth/service/internal/controller/tenantpool/]
          deny: *controllers
        tenantclaim:
          files: ["**/controller/tenantclaim/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/tenantclaim$, berth.dev/berth/service/internal/controller/tenantclaim/]
          deny: *controllers
        tenantaccess:
          files: ["**/controller/tenantaccess/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/tenantaccess$, berth.dev/berth/service/internal/controller/tenantaccess/]
          deny: *controllers
        team:
          files: ["**/controller/team/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/team$]
          deny: *controllers
        clusterprofile:
          files: ["**/controller/clusterprofile/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/clusterprofile$, berth.dev/berth/service/internal/controller/clusterprofile/]
          deny: *controllers
        deletedtenant:
          files: ["**/controller/deletedtenant/**"]
          list-mode: lax
          allow: [berth.dev/berth/service/internal/controller/deletedtenant$, berth.dev/berth/service/internal/controller/deletedtenant/]
          deny: *controllers
        resources:
          files: ["**/controller/*/*/**", "!**/chain.go"]
          deny:
            - {pkg: berth.dev/berth/service/internal/controller/tenant/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/datastore/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/backup/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/restore/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/host/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/nodepool/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/rollout/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/tenantpolicy/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/tenanttemplate/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/tenantpool/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/tenantclaim/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/tenantaccess/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/capi/cluster/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/capi/controlplane/resource, desc: only a chain imports resources}
            - {pkg: berth.dev/berth/service/internal/controller/capi/machine/resource, desc: only a chain imports resources}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [berth.dev/berth]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
