package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	tenantTimeout  = 10 * time.Minute
	tenantManifest = `apiVersion: berth.dev/v1alpha1
kind: TenantCluster
metadata:
  name: demo
  namespace: default
spec:
  version: v` + program.KubernetesVersion + `
  addons:
    kubeProxy:
      # The sandbox's hosts may neither resize the machine's conntrack table nor lower an OOM score.
      config: {conntrack: {maxPerCore: 0}, oomScoreAdj: 0}
`
)

// tenant is the part of a TenantCluster that the demo reads.
type tenant struct {
	Metadata struct{ Generation int64 }
	Status   struct {
		KubeconfigSecretName string
		Conditions           []struct {
			Type, Status, Reason, Message string
			ObservedGeneration            int64
		}
	}
}

// readiness returns whether the tenant can be used, and a line that says why.
func (t tenant) readiness() (ready bool, message string) {
	for _, c := range t.Status.Conditions {
		stale := c.ObservedGeneration != 0 && c.ObservedGeneration < t.Metadata.Generation
		if c.Type != "Ready" || stale {
			continue
		}
		message = c.Reason
		if c.Message != "" {
			message += ": " + c.Message
		}
		return c.Status == "True" && t.Status.KubeconfigSecretName != "", message
	}
	return false, "waiting for the operator"
}

// createTenant returns the demo tenant's kubeconfig once the tenant is Ready.
func createTenant(ctx context.Context, s *sandbox.Sandbox) ([]byte, error) {
	progress.Printf("Creating the tenant default/demo")
	if _, err := s.Kubectl(ctx, tenantManifest, "apply", "--filename=-"); err != nil {
		return nil, err
	}
	name, err := awaitTenant(ctx, s)
	if err != nil {
		return nil, err
	}
	var secret struct{ Data map[string][]byte }
	if err := get(ctx, s, "secret/"+name, &secret); err != nil {
		return nil, err
	}
	if len(secret.Data["value"]) == 0 {
		return nil, fmt.Errorf("the Secret default/%s has no key \"value\"; read the operator's log", name)
	}
	return secret.Data["value"], nil
}

func awaitTenant(ctx context.Context, s *sandbox.Sandbox) (secretName string, err error) {
	ctx, cancel := context.WithTimeout(ctx, tenantTimeout)
	defer cancel()
	var shown string
	for {
		var current tenant
		err := get(ctx, s, "tenantclusters.berth.dev/demo", &current)
		ready, message := current.readiness()
		if err != nil {
			message = err.Error()
		}
		if message != shown && ctx.Err() == nil {
			progress.Printf("  %s", message)
			shown = message
		}
		if ready {
			return current.Status.KubeconfigSecretName, nil
		}
		select {
		case <-ctx.Done():
			return "", fmt.Errorf("tenant default/demo is not Ready (%s): %w; "+
				"see `go run ./integration/cmd/sandbox run demo -- berth describe demo`", shown, ctx.Err())
		case <-time.After(time.Second):
		}
	}
}

func get(ctx context.Context, s *sandbox.Sandbox, object string, into any) error {
	out, err := s.Kubectl(ctx, "", "get", object, "--namespace=default", "--output=json")
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), into)
}
