package get

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// table prints a row for each tenant.
type table struct {
	// out aligns columns, and keeps their widths from one flush to the next.
	out interface {
		io.Writer
		Flush() error
	}
	now                             func() time.Time
	withHeader, withNamespace, wide bool

	// shown holds each tenant's last row without its age, so that a watch repeats none.
	shown map[types.UID]string
}

func (p *table) list(items []unstructured.Unstructured) error {
	changes := make([]kube.Change, len(items))
	for i := range items {
		changes[i].Object = &items[i]
	}
	return p.changes(changes)
}

func (p *table) changes(changes []kube.Change) error {
	if p.shown == nil {
		p.shown = map[types.UID]string{}
	}
	for _, change := range changes {
		t, err := kube.Decode[v1alpha1.TenantCluster](change.Object)
		if err != nil {
			return err
		}
		if p.withHeader {
			p.withHeader = false
			fmt.Fprintln(p.out, p.line("NAMESPACE",
				[]string{"NAME", "PHASE", "READY", "VERSION", "NODES", "ENDPOINT", "AGE"}, []string{"PODS", "KUBELETS", "STORE", "MESSAGE"}))
		}
		if ageless := p.row(t, change.Gone, ""); ageless != p.shown[t.UID] {
			p.shown[t.UID] = ageless
			fmt.Fprintln(p.out, p.row(t, change.Gone, terminal.Age(t.CreationTimestamp.Time, p.now())))
		}
		if change.Gone {
			delete(p.shown, t.UID)
		}
	}
	return p.out.Flush()
}

func (p *table) row(t *v1alpha1.TenantCluster, gone bool, age string) string {
	ready, phase := tenant.Ready(t), string(t.Status.Phase)
	switch {
	case gone:
		// A watch with a selector also loses a tenant whose labels change.
		phase = "Gone"
	case tenant.Paused(t):
		phase = strings.TrimPrefix(phase+",Paused", ",")
	}
	version := t.Status.Version
	if next := tenant.NextVersion(t); next != "" {
		version += "->" + next
	}
	nodes, kubelets := "<unknown>", "<unknown>"
	if seen := t.Status.Nodes; seen != nil {
		nodes, kubelets = fmt.Sprintf("%d/%d", seen.Ready, seen.Total), strings.Join(seen.Versions, ",")
	}
	return p.line(t.Namespace,
		[]string{t.Name, phase, cmp.Or(string(ready.Status), "Unknown"), version, nodes, tenant.URL(t), age},
		[]string{fmt.Sprintf("%d/%d", t.Status.ReadyReplicas, t.Status.Replicas), kubelets, t.Status.DataStore.Name, ready.Message})
}

func (p *table) line(namespace string, always, wide []string) string {
	var cells []string
	if p.withNamespace {
		cells = append(cells, namespace)
	}
	cells = append(cells, always...)
	if p.wide {
		cells = append(cells, wide...)
	}
	for i := range cells {
		cells[i] = terminal.Cell(cells[i])
	}
	return strings.Join(cells, "\t")
}
