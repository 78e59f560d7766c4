# Each target installs and starts what it needs. CONTRIBUTING.md says which need root.

export CGO_ENABLED := 0
# Without paths in them, builds are shared between checkouts.
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath)
BERTH_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/berth
export BERTH_CACHE

LINT_VERSION := 2.12.2
LINT := $(BERTH_CACHE)/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
GENERATE := go tool -modfile=tools/controller-gen/go.mod controller-gen object crd paths=./pkg/apis/... output:crd:dir=
REFERENCE := go run ./integration/cmd/reference
SANDBOX := go run ./integration/cmd/sandbox
SUITES := tutorial sandbox tenants workers gateway upgrades recovery stores management hosts nodes selfservice capi fleet release previous
# Suites whose builds from source take too long for test-core.
LONG_SUITES := versions flux prometheus
BENCH_PARTS := real idle sleep workers claims roles simulated fleet
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The end-to-end tests that test-core runs: at least one of each suite. test runs the tutorial, and test-long all others.
CORE := TestSandbox|TestLife|TestOperatorProcess|TestWorkers|TestGateway|TestIdleSleep|TestGates|TestRestore|TestMove|TestNetworkPolicies|TestPool|TestPodWorkers|TestSelfService|TestClusterClass|TestPolicy|TestAlerts|TestMonitoring|TestDashboardOfAStuckRollout|TestDashboardOfTheChart|TestReleaseOfAClone|TestUpgradeFromTheLastRelease
# The unit tests that are left to test-long: each runs a whole chain over and over.
SWEEPS := TestEachCall|TestChainOverAnyLife|TestOperatorStopsBeforeAnyWrite

.NOTPARALLEL:
.PHONY: build dist demo demo-down check test test-core test-long test-faults conformance suites bench bench-proxy bench-parts lint generate unit race fuzz test-api test-proxy e2e e2e-down can-sandbox

build:
	go build -o berth .

# NODE_VERSIONS, such as v1.34.3,v1.35.4, chooses the images of nodes. The default is each supported version.
dist:
	go run ./integration/cmd/dist $(if $(filter undefined,$(origin NODE_VERSIONS)),,--node-versions='$(NODE_VERSIONS)') dist $(PLATFORMS)

demo: can-sandbox
	@echo "==> Building the sandbox. The first run also builds etcd, CoreDNS and Berth, which takes minutes."
	@$(SANDBOX) demo

demo-down:
	@$(SANDBOX) demo-down

# What to run before each commit. It needs no root.
check: lint unit

# The tests against API servers mostly wait, so the sandbox's programs are built meanwhile.
test: can-sandbox unit
	@$(SANDBOX) prepare & $(MAKE) --no-print-directory test-api; status=$$?; wait $$! && exit $$status
	@$(MAKE) --no-print-directory suites SUITES=tutorial

test-core: can-sandbox test-proxy
	@$(MAKE) --no-print-directory suites SUITES='$(filter-out tutorial,$(SUITES))' RUN='$(CORE)'

test-long: can-sandbox
	CGO_ENABLED=1 go test -race -vet=off -timeout 30m -run '$(SWEEPS)' $(addprefix ./service/internal/controller/,tenant datastore backup restore host nodepool capi/machine rollout)
	assets=$$($(SANDBOX) tools) && KUBEBUILDER_ASSETS=$$assets go test -tags apiserver,e2e -count=1 -timeout 20m -run '^TestAPIClusterAPI' ./service/
	@$(MAKE) --no-print-directory suites SUITES='$(filter-out tutorial release previous,$(SUITES)) $(LONG_SUITES)' SKIP='$(CORE)'

test-faults: can-sandbox
	@BERTH_FAULTS=300 $(MAKE) --no-print-directory suites SUITES=management RUN=TestFaults TIMEOUT=4h

conformance: can-sandbox
	@$(MAKE) --no-print-directory suites SUITES=conformance TIMEOUT=3h

suites:
	@status=0; for suite in $(SUITES); do $(MAKE) --no-print-directory e2e SUITE=$$suite || status=1; done; \
	$(MAKE) --no-print-directory e2e-down; exit $$status

lint: $(LINT)
	@echo "==> Checking generated files"
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	cp -r pkg go.mod go.sum tools "$$fresh" && (cd "$$fresh" && $(GENERATE)crds) && \
	diff -r "$$fresh/crds" helm/berth/templates/crds && diff -r "$$fresh/pkg/apis" pkg/apis && \
	$(REFERENCE) "$$fresh/crds" "$$fresh" && diff "$$fresh/fields.md" docs/reference && diff "$$fresh/commands.md" docs/reference || \
	{ echo "Generated files are out of date: run make generate."; exit 1; }
	go mod tidy -diff
	go vet -tags apiserver,e2e ./...
	$(LINT) run ./...

generate:
	$(GENERATE)helm/berth/templates/crds
	$(REFERENCE) helm/berth/templates/crds docs/reference

unit:
	go test -vet=off -skip '$(SWEEPS)' ./...

race:
	CGO_ENABLED=1 go test -race -vet=off -skip '$(SWEEPS)' ./...

test-api:
	assets=$$($(SANDBOX) tools) && KUBEBUILDER_ASSETS=$$assets go test -vet=off -tags apiserver -count=1 -timeout 15m -p 2 -parallel 4 -run '^TestAPI' ./service/ ./service/internal/tenantapi/ ./service/internal/backupstore/bucket/ \
		./service/internal/controller/tenant/validation/

test-proxy:
	@$(SANDBOX) postgres
	assets=$$($(SANDBOX) tools) && KUBEBUILDER_ASSETS=$$assets go test -vet=off -tags apiserver -count=1 -timeout 15m -run '^TestAPI' ./service/storeproxy/

# Each parser in turn. An input that fails is saved under its package's testdata, and from then on is a unit test.
FUZZTIME ?= 10m
fuzz:
	@status=0; for target in $$(grep -rE --include='*_test.go' -o '^func Fuzz\w+' . | sed 's|/[^/]*:func |:|'); do echo "==> $$target"; \
	go test -vet=off -run '^$$' -fuzz "^$${target#*:}\$$" -fuzztime $(FUZZTIME) $${target%:*} || status=1; done; exit $$status

# The sandbox stays up for the next run; e2e-down removes it. RUN selects tests by name.
e2e: can-sandbox
	@test -n "$(filter $(SUITE),$(SUITES) $(LONG_SUITES))" || { echo "Usage: make e2e SUITE=name [RUN=regexp], where name is one of: $(SUITES) $(LONG_SUITES)"; exit 2; }
	go test -vet=off -tags e2e -v -count=1 -timeout $(or $(TIMEOUT),90m) -run '$(RUN)' -skip '$(SKIP)' ./integration/$(SUITE)/

bench: can-sandbox
	@status=0; for part in $(or $(RUN),$(BENCH_PARTS)); do BERTH_BENCH_JSON="$(CURDIR)/bench-$$part.json" \
	go test -vet=off -tags e2e -v -timeout 2h -run '^$$' -bench "Targets/$$part" -benchtime 1x ./integration/bench/ || status=1; done; \
	$(MAKE) --no-print-directory e2e-down; test -n '$(RUN)' || $(MAKE) --no-print-directory bench-proxy || status=1; exit $$status

bench-proxy:
	assets=$$($(SANDBOX) tools) && KUBEBUILDER_ASSETS=$$assets go test -tags apiserver -timeout 30m -run '^$$' -bench '$(or $(RUN),.)' -benchtime 4x ./service/storeproxy/

# The benchmarks that have no target.
bench-parts: can-sandbox
	go test -run '^$$' -bench . ./internal/rolloutplan/ ./internal/yamllimit/ ./service/internal/telemetry/...
	go test -tags e2e -v -timeout 20m -run '^$$' -bench Neighbour -benchtime 1x ./integration/stores/
	go test -tags e2e -v -timeout 20m -run '^$$' -bench LargeInput -benchtime 1x ./integration/bench/
	go test -tags e2e -v -timeout 20m -run '^$$' -bench StoreMemory -benchtime 1x ./integration/recovery/
	go test -tags e2e -v -timeout 20m -run '^$$' -bench BackupAndRestore -benchtime 2x ./integration/recovery/
	go test -tags e2e -v -timeout 20m -run '^$$' -bench . -benchtime 10x ./integration/fleet/
	@$(MAKE) --no-print-directory e2e-down

e2e-down:
	@$(SANDBOX) down e2e

can-sandbox:
	@if [ "$$(uname -s)" != Linux ] || [ "$$(id -u)" != 0 ]; then cat integration/cmd/sandbox/elsewhere.txt; exit 1; fi

$(LINT):
	@echo "==> Installing golangci-lint $(LINT_VERSION)"
	@if command -v micromamba >/dev/null; then \
		rm -rf "$(@D:/bin=)" && micromamba create -yq -p "$(@D:/bin=)" --override-channels -c conda-forge golangci-lint=$(LINT_VERSION); \
	else \
		GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION); \
	fi
