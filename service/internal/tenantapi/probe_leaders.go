package tenantapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
)

const (
	controllerManager = "kube-controller-manager"
	scheduler         = "kube-scheduler"

	leasesPath         = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/"
	defaultAccountPath = "/api/v1/namespaces/default/serviceaccounts/default"
	// canaryPath is a ConfigMap that no pod reads, and from which the controller manager removes any key that is added.
	canaryPath = "/api/v1/namespaces/kube-node-lease/configmaps/kube-root-ca.crt"
	canaryKey  = `"berth-probe"`

	// abandonedAfter is over two of a leader's renewals, which by default come every second or two.
	abandonedAfter = 5 * time.Second
	// longestLease bounds what a lease says of itself.
	longestLease = 10 * time.Minute
)

// Candidate is a running container that may lead.
type Candidate struct {
	// Program is the name of the container, and of its lease.
	Program, Pod string
	// Started is in Unix time, by the clock of the pod's node.
	Started int64
}

// Election says who may lead a tenant's controllers, and what proves that they act.
type Election struct {
	Candidates []Candidate
	// Canary demands of each new controller manager that it undo a change. One that leads may still be starting its controllers.
	Canary bool
	// Account demands the default service account, without which no pod can be made.
	Account bool
	// Proven spares the first leader that is seen the canary, so that a restart of the operator writes nothing.
	Proven bool
}

// leaderCheck judges one tenant's leaders, and remembers what it has seen between calls.
type leaderCheck struct {
	target Target
	leases map[string]renewal
	// proven and challenged are the identities of the controller managers that last passed, and were last given, the canary.
	proven, challenged string
}

// renewal is a version of a lease, and when it was written. That is by the operator's clock once it has seen the lease change.
type renewal struct {
	version string
	at      time.Time
}

// run returns why the controllers do not act, or "". No text of the tenant's is in that.
func (c *leaderCheck) run(ctx context.Context, election Election, now time.Time) string {
	// Both are checked in any case, so that abandoned leases are released together.
	manager, cause := c.leader(ctx, controllerManager, election, now)
	_, schedulerCause := c.leader(ctx, scheduler, election, now)
	if cause == "" && manager != c.proven {
		cause = c.prove(ctx, manager, election)
	}
	return cmp.Or(cause, schedulerCause)
}

// leader returns the identity of the candidate that holds a program's lease, or else why none does.
func (c *leaderCheck) leader(ctx context.Context, program string, election Election, now time.Time) (identity, cause string) {
	vacant := program + " has not taken its lease"
	var lease coordinationv1.Lease
	switch status, body, err := send(ctx, c.target, c.target.service(), leasesPath+program, ""); {
	case err != nil:
		return "", "the lease of " + program + " cannot be read: " + explain(err)
	case status == http.StatusNotFound:
		return "", vacant
	case status != http.StatusOK || json.Unmarshal(body, &lease) != nil:
		return "", fmt.Sprintf("the lease of %s cannot be read from the answer %d %s", program, status, http.StatusText(status))
	}
	identity = ptr.Deref(lease.Spec.HolderIdentity, "")
	if identity == "" || lease.Spec.RenewTime == nil {
		return "", vacant
	}
	silence := c.silence(program, &lease, now)
	duration := min(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second, longestLease)
	switch pod := holder(program, &lease, election.Candidates); {
	case pod == "" && silence < abandonedAfter:
		return "", "the lease of " + program + " is held by a process that is in no running pod"
	case pod == "":
		// Upstream's controller manager never gives its lease back, so its successor would wait for all of it. A renewal
		// meanwhile fails this write. A failure of any kind only means that the lease runs out by itself.
		release, _ := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": lease.ResourceVersion}, "spec": map[string]any{"holderIdentity": ""}})
		_, _, _ = send(ctx, c.target, c.target.service(), leasesPath+program, string(release))
		return "", vacant
	case silence > duration:
		return "", program + " in pod " + pod + " has stopped renewing its lease"
	default:
		return identity, ""
	}
}

// silence is how long a lease has gone unrenewed.
func (c *leaderCheck) silence(program string, lease *coordinationv1.Lease, now time.Time) time.Duration {
	last, seen := c.leases[program]
	if last.version != lease.ResourceVersion || !seen {
		last = renewal{version: lease.ResourceVersion, at: now}
		if !seen && lease.Spec.RenewTime.Time.Before(now) {
			last.at = lease.Spec.RenewTime.Time
		}
		c.leases[program] = last
	}
	return now.Sub(last.at)
}

// holder returns the pod whose present container holds a lease, or "". An identity is the host name, "_" and a UUID.
func holder(program string, lease *coordinationv1.Lease, candidates []Candidate) string {
	for _, candidate := range candidates {
		if candidate.Program == program && strings.HasPrefix(*lease.Spec.HolderIdentity, candidate.Pod+"_") && lease.Spec.RenewTime.Unix() >= candidate.Started {
			return candidate.Pod
		}
	}
	return ""
}

// prove returns "" once a new leader has been seen to act.
func (c *leaderCheck) prove(ctx context.Context, identity string, election Election) string {
	const idle = controllerManager + " leads, and has yet to act"
	if election.Account {
		if status, _, _ := send(ctx, c.target, c.target.service(), defaultAccountPath, ""); status != http.StatusOK {
			return idle
		}
	}
	if election.Canary && (!election.Proven || c.proven != "") {
		patch := ""
		if c.challenged != identity {
			patch = `{"data": {` + canaryKey + `: ""}}`
		}
		// Where the tenant refuses the canary, or a webhook without a node keeps it waiting, the lease is all the evidence there is.
		status, body, err := send(ctx, c.target, c.target.service(), canaryPath, patch)
		if err != nil && (patch == "" || !timedOut(err)) {
			return idle
		}
		if c.challenged = identity; status == http.StatusOK && bytes.Contains(body, []byte(canaryKey)) {
			return idle
		}
	}
	c.proven = identity
	return ""
}
