package access

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// The CRD's limits.
const (
	longestTTL  = 720 * time.Hour
	longestName = 200
)

var (
	builtInRoles = []string{"view", "edit", "admin", "cluster-admin"}
	roleName     = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9.:_]*$`)
	notInName    = regexp.MustCompile(`[^a-z0-9]+`)
)

type specFlags struct {
	name, user, role string
	groups           []string
	ttl              time.Duration
}

func addSpecFlags(cmd *cobra.Command) *specFlags {
	f, flags := &specFlags{}, cmd.Flags()
	flags.StringVar(&f.user, "user", "", "The holder's name in the tenant, and in its audit log")
	flags.StringArrayVar(&f.groups, "group", nil, "A group of the holder; repeat it for more")
	flags.StringVar(&f.role, "role", "", "A ClusterRole of the tenant for this credential alone, such as view, edit or cluster-admin")
	usage.DurationVar(flags, &f.ttl, "ttl", 0, "How long the credential works; at most 30d (default: 8h, or less if a policy says so)")
	flags.StringVar(&f.name, "name", "", "The TenantAccess's name (default: from the tenant's and the user's)")
	usage.Suggest(cmd, "role", builtInRoles...)
	return f
}

func (f *specFlags) access(tenant string, given func(flag string) bool) (*v1alpha1.TenantAccess, error) {
	user, groups, err := usage.Identity(f.user, f.groups)
	if err != nil {
		return nil, err
	}
	name, err := usage.ObjectName("name", f.name, kube.AccessKind.Kind)
	role := strings.TrimSpace(f.role)
	switch {
	case err != nil:
		return nil, err
	case len(name) > longestName:
		return nil, fmt.Errorf("--name may have at most %d characters, not %d", longestName, len(name))
	case role != "" && !roleName.MatchString(role):
		return nil, fmt.Errorf("--role %q cannot name a ClusterRole; give one, such as view, edit or cluster-admin", f.role)
	case slices.Contains(builtInRoles, strings.ToLower(role)):
		role = strings.ToLower(role)
	}
	access := &v1alpha1.TenantAccess{
		ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(name, defaultName(tenant, user))},
		Spec:       v1alpha1.TenantAccessSpec{ClusterName: tenant, User: v1alpha1.AccessName(user), ClusterRole: role},
	}
	access.SetGroupVersionKind(kube.AccessKind)
	for _, group := range groups {
		access.Spec.Groups = append(access.Spec.Groups, v1alpha1.AccessName(group))
	}
	if !given("ttl") {
		return access, nil
	}
	access.Spec.TTL = &metav1.Duration{Duration: f.ttl}
	return access, usage.CheckTTL("ttl", f.ttl, longestTTL)
}

// defaultName ends in a digest if it cannot hold both names as they are, so that two users do not get the same.
func defaultName(tenant, user string) string {
	plain := strings.Trim(notInName.ReplaceAllString(strings.ToLower(user), "-"), "-")
	name := tenant + "-" + plain
	if plain == user && len(name) <= longestName {
		return name
	}
	digest := fmt.Sprintf("-%.3x", sha256.Sum256([]byte(tenant+"/"+user)))
	return strings.TrimRight(name[:min(len(name), longestName-len(digest))], ".-") + digest
}
