package machine

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// containerLinks are the names that kube-proxy and the common CNIs give their interfaces.
	containerLinks = regexp.MustCompile(`^(cni\d|veth|flannel|cali|vxlan.*\.calico|cilium_|lxc[0-9a-f_]{6}|kube-|antrea-|nodelocaldns)`)
	// clusterRule matches a line of iptables-save that declares, fills or leads to one of their chains.
	clusterRule = regexp.MustCompile(`(^:|^-A | -[jg] )(KUBE-|CNI-|FLANNEL-|CILIUM_|cali-)`)
)

func ofContainers(link string) bool { return containerLinks.MatchString(link) }

// resetNetwork removes the cluster's interfaces and rules, and leaves the machine's own.
func (m *Machine) resetNetwork(ctx context.Context, keep []string) (err error) {
	for _, link := range m.names(linksDir) {
		// One of a pair takes the other with it.
		if ofContainers(link) && !slices.Contains(keep, link) && m.exists(filepath.Join(linksDir, link)) {
			err = errors.Join(err, m.run(ctx, "ip", "link", "delete", link))
		}
	}
	// A program or table that is missing has left nothing behind.
	for _, tables := range []string{"iptables", "ip6tables"} {
		saved, _ := m.pipe(ctx, "", tables+"-save")
		if kept := strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(saved)), clusterRule.MatchString), ""); kept != saved {
			_, failure := m.pipe(ctx, kept, tables+"-restore", "--wait")
			err = errors.Join(err, failure)
		}
	}
	for _, family := range []string{"ip", "ip6"} {
		_ = m.run(ctx, "nft", "delete", "table", family, "kube-proxy")
	}
	return err
}
