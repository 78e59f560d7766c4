package fleetpage

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/cli/internal/kube"
)

// A watch of a server that hangs looks like one of a quiet fleet, so the server is also probed.
const (
	probeInterval = 3 * time.Second
	probeTimeout  = 4 * time.Second
)

// Follow keeps a board up to date until ctx ends. It returns when each kind has been asked for
// once, and fails only if the tenants cannot be listed. Its errors are already explained.
func Follow(ctx context.Context, cluster *kube.Cluster, tenants kube.Query) (*Board, error) {
	shown := scope{
		Server: cluster.Server, Namespace: tenants.Namespace, Selector: tenants.Labels.String(), Flags: strings.TrimPrefix(cluster.Kubectl(), "kubectl"),
	}
	if address, err := url.Parse(cluster.Server); err == nil && address.Host != "" {
		shown.Server = address.Host
	}
	board := newBoard(shown)
	var firsts []chan error
	for _, k := range kinds {
		w := &watcher{board: board, cluster: cluster, kind: k, query: kube.Query{Kind: k.id}, first: make(chan error, 1)}
		if k.section == tenantsSection {
			w.query = tenants
		} else if k.namespaced {
			w.query.Namespace = tenants.Namespace
		}
		go w.run(ctx)
		firsts = append(firsts, w.first)
	}
	if err := <-firsts[0]; err != nil {
		return nil, cluster.Explain(err)
	}
	for _, first := range firsts[1:] {
		<-first
	}
	go board.probe(ctx, func(ctx context.Context) error { return listOne(ctx, cluster, tenants.Namespace) })
	return board, nil
}

// listOne needs the server's etcd too, unlike a request for its version. A refusal counts as an answer.
func listOne(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kube.TenantKind)
	err := cluster.List(ctx, list, client.InNamespace(namespace), client.Limit(1))
	switch {
	case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err):
		return nil
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("it has not answered within %s", probeTimeout)
	}
	return cluster.Explain(err)
}

// probe keeps the board's silence until ctx ends.
func (b *Board) probe(ctx context.Context, ask func(context.Context) error) {
	heard, reported := time.Now(), loss{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeInterval):
		}
		limited, cancel := context.WithTimeout(ctx, probeTimeout)
		var silence loss
		if err := ask(limited); err != nil {
			silence = loss{fmt.Sprintf("Cannot follow the management cluster: %v.", err), heard}
		} else {
			heard = time.Now()
		}
		cancel()
		if silence != reported {
			reported = silence
			b.update(func(next *snapshot) { next.silence = silence })
		}
	}
}
