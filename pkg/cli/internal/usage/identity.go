package usage

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"berth.dev/berth/pkg/cli/internal/terminal"
)

// These names can have rights in a tenant without anyone granting them.
var (
	reservedPrefixes = []string{"system", "kubeadm", "berth"}
	reservedUsers    = []string{"berth-admin", "berth-operator", "berth-tunnel", "kube-apiserver-kubelet-client"}
)

// Identity returns the values of --user and --group, which name the holder of a credential for a tenant. They are trimmed, and no group is repeated.
func Identity(user string, groups []string) (string, []string, error) {
	user, err := holderName("user", user, reservedUsers)
	if err != nil {
		return "", nil, err
	}
	var distinct []string
	for _, value := range groups {
		group, err := holderName("group", value, nil)
		if err != nil {
			return "", nil, err
		}
		if !slices.Contains(distinct, group) {
			distinct = append(distinct, group)
		}
	}
	return user, distinct, nil
}

func holderName(flag, value string, reserved []string) (string, error) {
	name := strings.TrimSpace(value)
	folded := strings.ToLower(strings.Join(strings.Fields(name), ""))
	prefix, _, hasPrefix := strings.Cut(folded, ":")
	switch {
	case name == "":
		return "", fmt.Errorf("--%s cannot be empty", flag)
	case hasPrefix && slices.Contains(reservedPrefixes, prefix) || slices.Contains(reserved, folded):
		return "", fmt.Errorf("--%s %q is reserved for Kubernetes or Berth; choose another name, and give it rights with RBAC", flag, value)
	case !utf8.ValidString(name) || terminal.Line(name) != name:
		return "", fmt.Errorf("--%s %q holds a character that cannot be printed", flag, value)
	}
	return name, nil
}
