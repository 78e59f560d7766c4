//go:build e2e

package flux_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const sync = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: fleet}
spec: {url: %q, ref: {branch: main}, interval: 2s}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: platform}
spec: {sourceRef: {kind: GitRepository, name: fleet}, path: platform, interval: 1m, retryInterval: 5s, prune: true, wait: true}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: tenants}
spec: {sourceRef: {kind: GitRepository, name: fleet}, path: tenants, interval: 3s, prune: true, wait: true, dependsOn: [{name: platform}]}
`

// With the strategy Revision, each commit upgrades the release, to a version with a plus sign in it.
const release = `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: berth, namespace: default}
spec:
  releaseName: berth
  targetNamespace: berth-system
  storageNamespace: berth-system
  interval: 15s
  install: {createNamespace: true}
  driftDetection: {mode: enabled}
  chart: {spec: {chart: chart, reconcileStrategy: Revision, sourceRef: {kind: GitRepository, name: fleet}}}
  values: {image: {repository: %q, tag: %q}, dataStore: {replicas: 1}}
`

const tenant = `
apiVersion: berth.dev/v1alpha1
kind: TenantCluster
metadata: {name: blue, namespace: team, labels: {tier: git}}
spec: {version: %s, deletionPolicy: %s}
`

func TestFlux(t *testing.T) {
	startFlux(t)
	repo := newRepository(t)
	image, tag, _ := strings.Cut(e2e.Image(), ":")
	e2e.Must(t, os.CopyFS(filepath.Join(repo.dir, "chart"), os.DirFS("../../helm/berth")))
	repo.write(t, "platform/berth.yaml", release, image, tag)
	repo.write(t, "tenants/team.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: team}\n")
	repo.write(t, "tenants/blue.yaml", tenant, older, v1alpha1.DeletionPolicyDelete)
	repo.commit(t)

	t.Log("Flux installs Berth, and calls the tenant healthy only once it serves")
	e2e.Apply(t, sync, repo.url)
	repo.awaitSync(t)
	e2e.Must(t, e2e.Same(v1alpha1.TenantReady, e2e.Get(t, &v1alpha1.TenantCluster{ObjectMeta: e2e.Named("team", "blue")}).Status.Phase))
	blue := e2e.Follow(t, "team", "blue").AwaitReady(t)
	config, operator := blue.Config(t), e2e.OperatorPods(t)[0].UID
	e2e.Must(t, e2e.Write(t, config, "proof", "written"))

	t.Log("Flux undoes no rollout")
	e2e.Berth(t, "rollout", "start", "minor", "--version", newest, "-l", "tier=git")
	repo.awaitSync(t)
	blue.SkipPast()
	blue.AwaitSettled(t)
	e2e.Must(t, errors.Join(e2e.Same(newest, blue.Status.Version), e2e.Same(1, blue.Generation), blue.AlwaysServed(2)))

	pruneAndRevert := func() {
		repo.git(t, "rm", "tenants/blue.yaml")
		repo.commit(t)
		e2e.AwaitGone(t, blue.DeepCopy())
		repo.git(t, "revert", "--no-edit", "HEAD")
		repo.awaitSync(t)
	}
	expectWhole := func() {
		blue = e2e.Follow(t, "team", "blue")
		blue.AwaitSettled(t)
		e2e.Must(t, errors.Join(e2e.Same(newest, blue.Status.Version), e2e.Holds(t, config, "proof", "written")))
	}
	t.Log("after a prune and its revert, one command brings the tenant back")
	pruneAndRevert()
	e2e.Follow(t, "team", "blue").AwaitCondition(t, "PredecessorKept=True/Kept", "berth undelete blue", "--replace")
	e2e.Berth(t, "undelete", "blue", "-n", "team", "--replace", "--yes")
	repo.awaitSync(t)
	expectWhole()

	t.Log("with Retain it comes back by itself, although Git's version is older than its data")
	repo.write(t, "tenants/blue.yaml", tenant, older, v1alpha1.DeletionPolicyRetain)
	repo.commit(t)
	repo.awaitSync(t)
	pruneAndRevert()
	expectWhole()

	t.Log("raising the version in Git afterwards restarts nothing")
	pod := blue.Pods(t)[0].UID
	repo.write(t, "tenants/blue.yaml", tenant, newest, v1alpha1.DeletionPolicyRetain)
	repo.commit(t)
	repo.awaitSync(t)
	e2e.Must(t, errors.Join(
		e2e.Same(newest, e2e.Get(t, blue.DeepCopy()).Spec.Version), e2e.Same(pod, blue.Pods(t)[0].UID), e2e.Same(operator, e2e.OperatorPods(t)[0].UID),
		e2e.Same("", e2e.Kubectl(t, "get", "events", "--field-selector=reason=DriftDetected", "-o", "jsonpath={..message}")),
	))
}
