package node

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/server"
	"berth.dev/berth/service/node/internal/network"
	"berth.dev/berth/service/node/internal/pod"
	"berth.dev/berth/service/node/internal/program"
)

// node is the state that the node's goroutines share.
type node struct {
	began    time.Time
	size     capacity
	pod      network.Pod
	network  *network.Network
	kubelet  *program.Daemon
	settings atomic.Pointer[pod.Settings]
	// rulesDue and syncDue each tell one loop of new settings.
	rulesDue, syncDue chan struct{}
	// ready is set once the tenant has had this start's report from the kubelet. It stays through an outage of the API.
	ready atomic.Bool
}

// source calls told with each version of the settings, until ctx ends.
type source func(ctx context.Context, told func(pod.Settings) error) error

func signal(due chan<- struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}

// run returns when ctx has ended and the containers have stopped, or at a fault that only a restart may cure.
func run(ctx context.Context, size capacity, watch source) (err error) {
	n := &node{began: time.Now(), size: size, rulesDue: make(chan struct{}, 1), syncDue: make(chan struct{}, 1)}
	if n.pod, err = network.PodFromEnvironment(); err != nil {
		return err
	}
	asked := ctx
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return watch(ctx, func(settings pod.Settings) error {
			n.settings.Store(&settings)
			signal(n.rulesDue)
			signal(n.syncDue)
			return nil
		})
	})

	// containerd outlives the kubelet, to stop the containers.
	runtimeCtx, stopRuntime := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return program.NewDaemon("containerd").Run(runtimeCtx, os.Stdout) })
	group.Go(func() error {
		defer stopRuntime()
		return n.serve(ctx)
	})
	if err := group.Wait(); asked.Err() == nil {
		return err
	}
	return nil
}

func (n *node) serve(ctx context.Context) (err error) {
	select {
	case <-n.rulesDue:
	case <-ctx.Done():
		return nil
	}
	config := n.settings.Load().Config
	if err := writeIdentity(config); err != nil {
		return err
	}
	if n.network, err = network.Start(ctx, n.pod, config); err != nil {
		return err
	}
	runtime, err := dialRuntime()
	if err != nil {
		return err
	}
	defer runtime.stopContainers(context.WithoutCancel(ctx))

	n.kubelet = program.NewDaemon(kubeletCommand(config)...)
	imported := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return n.serveHealth(ctx) })
	group.Go(func() error { return n.keepRules(ctx) })
	group.Go(func() error { return runtime.keepImages(ctx, imported) })
	group.Go(func() error {
		published, err := n.join(ctx)
		if err != nil {
			return err
		}
		if err := writeKubeletConfig(published, config, n.size); err != nil {
			return err
		}
		select {
		case <-imported:
		case <-ctx.Done():
			return nil
		}
		log.FromContext(ctx).Info("starting the kubelet")
		group.Go(func() error { return n.kubelet.Run(ctx, os.Stdout) })
		return n.follow(ctx)
	})
	return group.Wait()
}

// keepRules also follows the tenant's names, whose addresses a load balancer may change.
func (n *node) keepRules(ctx context.Context) error {
	var resolved map[string][]netip.Addr
	for {
		config := n.settings.Load().Config
		// A name that is slow to resolve must not hold up the other changes.
		if err := errors.Join(writeHosts(config), writeMirrors(mirrorsDir, config.Mirrors), n.network.ApplyRules(ctx, config, resolved)); err != nil {
			return err
		}
		resolved = network.Resolve(ctx, config.Redirects, resolved)
		if err := n.network.ApplyRules(ctx, config, resolved); err != nil {
			return err
		}
		select {
		case <-n.rulesDue:
		case <-time.After(15 * time.Second):
		case <-ctx.Done():
			return nil
		}
	}
}

func (n *node) serveHealth(ctx context.Context) error {
	return server.Serve(ctx, fmt.Sprint(":", nodeprotocol.HealthPort), server.Handler(nil, nil, func() error {
		if !n.ready.Load() {
			return errors.New("the kubelet has yet to report to the tenant")
		}
		return nil
	}))
}
