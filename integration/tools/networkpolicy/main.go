// Command networkpolicy runs kube-router's firewall, and none of its other parts, on the node that it is started on.
// Its arguments are a kubeconfig and the cluster's one or two Service ranges.
package main

import (
	"log"
	"maps"
	"os"
	"strings"
	"sync"

	"github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol"
	"github.com/cloudnativelabs/kube-router/v2/pkg/healthcheck"
	"github.com/cloudnativelabs/kube-router/v2/pkg/options"
	"github.com/cloudnativelabs/kube-router/v2/pkg/utils"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// ownFamily keeps this release from writing back an outdated copy of the other IP family's sets.
type ownFamily struct{ utils.IPSetHandler }

func (h ownFamily) Restore() error {
	maps.DeleteFunc(h.Sets(), func(name string, _ *utils.Set) bool { return name != h.Name(strings.TrimPrefix(name, "inet6:")) })
	return h.IPSetHandler.Restore()
}

func main() {
	settings := options.NewKubeRouterConfig()
	settings.ClusterIPCIDRs, settings.EnableIPv4, settings.EnableIPv6 = os.Args[2:], true, len(os.Args) > 3
	cluster := must(kubernetes.NewForConfig(must(clientcmd.BuildConfigFromFlags("", os.Args[1]))))

	caches := informers.NewSharedInformerFactory(cluster, 0)
	pods, namespaces := caches.Core().V1().Pods().Informer(), caches.Core().V1().Namespaces().Informer()
	policies := caches.Networking().V1().NetworkPolicies().Informer()
	caches.Start(nil)
	caches.WaitForCacheSync(nil)

	tables, sets, err := netpol.NewIPTablesHandlers(settings)
	for family, handler := range sets {
		sets[family] = ownFamily{handler}
	}
	firewall := must(netpol.NewNetworkPolicyController(cluster, settings, pods, policies, namespaces, &sync.Mutex{}, must(tables, err), sets))
	must(pods.AddEventHandler(firewall.PodEventHandler))
	must(namespaces.AddEventHandler(firewall.NamespaceEventHandler))
	must(policies.AddEventHandler(firewall.NetworkPolicyEventHandler))

	var running sync.WaitGroup
	running.Add(1)
	heartbeats := make(chan *healthcheck.ControllerHeartbeat)
	go firewall.Run(heartbeats, nil, &running)
	for {
		<-heartbeats
	}
}
