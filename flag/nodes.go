package flag

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/project"
)

// Nodes holds the settings of nodes that are pods or microVMs. Each is explained by its flag's help.
type Nodes struct {
	PodImage, MicroVMImage, PullPolicy string
	RuntimeClass                       string
	UserNamespaces                     bool
	KVMResource                        string
	KVMGroup                           int64
	NodeSelector                       map[string]string
	Tolerations                        []corev1.Toleration
	Mirrors                            map[string]string
	AllowedRanges                      []netip.Prefix
}

func (n *Nodes) register(flags *pflag.FlagSet) {
	const tagged = "; each Kubernetes version is added to its tag, as in -v1.34.3; by default --image with %s added to its name"
	flags.StringVar(&n.PodImage, "worker-pod-image", "", "image of nodes that are pods"+fmt.Sprintf(tagged, "-node"))
	flags.StringVar(&n.MicroVMImage, "worker-microvm-image", "", "image of nodes that are microVMs"+fmt.Sprintf(tagged, "-microvm"))
	flags.StringVar(&n.RuntimeClass, "worker-runtime-class", "", "RuntimeClass of nodes that are pods")
	flags.BoolVar(&n.UserNamespaces, "worker-user-namespaces", false, "give each node that is a pod a user namespace")
	flags.StringVar(&n.KVMResource, "worker-kvm-resource", "devices.kubevirt.io/kvm", "resource by which a device plugin gives a pod /dev/kvm")
	flags.Int64Var(&n.KVMGroup, "worker-kvm-group", 0, "ID of the group that may use /dev/kvm; 0 if everyone may")
	flags.Var(asJSON{&n.NodeSelector}, "worker-node-selector", "labels of the management nodes on which pods and microVMs are nodes, as a JSON object")
	flags.Var(asJSON{&n.Tolerations}, "worker-tolerations", "tolerations of their pods, as a JSON list")
	flags.Var(asJSON{&n.Mirrors}, "worker-registry-mirrors", "their mirrors' URLs by registry, as a JSON object")
	flags.Var((*ranges)(&n.AllowedRanges), "worker-allowed-ranges", "CIDRs that they may reach, although --blocked-ranges covers them")
}

func (n *Nodes) complete(berth Image) error {
	var errs []error
	n.PullPolicy, n.RuntimeClass, n.KVMResource = berth.PullPolicy, strings.TrimSpace(n.RuntimeClass), strings.TrimSpace(n.KVMResource)
	for _, image := range []image{{&n.PodImage, "worker-pod-image", "-node"}, {&n.MicroVMImage, "worker-microvm-image", "-microvm"}} {
		given := strings.TrimSpace(*image.value)
		name, tag := splitTag(cmp.Or(given, berth.Reference))
		if given == "" {
			name += image.upstream
		} else if !isReference(given) || strings.Contains(given, "@") {
			errs = append(errs, fmt.Errorf("--%s must be an image without a digest, such as example.com/berth%s:1.0.0", image.flag, image.upstream))
		}
		*image.value = name + ":" + cmp.Or(tag, project.Build().Version)
	}
	var err error
	if n.Mirrors, err = nodeprotocol.Mirrors(n.Mirrors); err != nil {
		errs = append(errs, fmt.Errorf("--worker-registry-mirrors %w", err))
	}
	if !strings.Contains(n.KVMResource, "/") || len(validation.IsQualifiedName(n.KVMResource)) > 0 {
		errs = append(errs, errors.New("--worker-kvm-resource must be a device plugin's resource, such as devices.kubevirt.io/kvm"))
	}
	return errors.Join(errs...)
}

// splitTag drops a digest. The tag is empty if the reference has none.
func splitTag(reference string) (name, tag string) {
	name, _, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon], name[colon+1:]
	}
	return name, ""
}

// asJSON is a flag whose text is decoded into a value.
type asJSON struct{ into any }

func (asJSON) Type() string            { return "json" }
func (asJSON) String() string          { return "" }
func (f asJSON) Set(text string) error { return json.Unmarshal([]byte(text), f.into) }
