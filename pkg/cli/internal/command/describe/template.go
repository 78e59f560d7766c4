package describe

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/flatten"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

const valueLimit = 60

// template says which revision a tenant has and, if the user may read the template, how that stands to the present one.
func template(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) string {
	name, copied := t.Spec.TemplateName, t.Status.Template
	var present v1alpha1.TenantTemplate
	err := cluster.Get(ctx, client.ObjectKey{Name: name}, &present)
	switch {
	case (copied == nil || copied.Name != name) && apierrors.IsNotFound(err):
		return name + ", which does not exist"
	case copied == nil || copied.Name != name:
		return name + ", which the tenant has yet to take up"
	}
	text := name + ", revision " + copied.Revision
	switch revision := tenantstate.Revision(&present); {
	case apierrors.IsNotFound(err):
		return text + "; the template is gone, and the tenant keeps its copy"
	case err != nil:
		return text
	case revision == copied.Revision:
		return text + " (the newest)"
	case tenantstate.Pooled(t):
		return text + "; the template has a newer one, " + revision
	default:
		return fmt.Sprintf("%s; the template has a newer one, %s, which reaches tenants through: %s",
			text, revision, cluster.Berth("rollout", "start", "--template", name))
	}
}

// origins shows, for each field of the template, whether it holds or the tenant's own does. Only raw tells a false field from a missing one.
func (p page) origins(t *v1alpha1.TenantCluster, raw *unstructured.Unstructured) {
	copied := tenantstate.Template(t)
	if t.Spec.TemplateName == "" || copied == nil {
		return
	}
	var given struct {
		Tenant map[string]any `json:"tenant"`
	}
	var inherited map[string]any
	if json.Unmarshal(t.Status.Template.Spec.Raw, &given) != nil || json.Unmarshal(tenantstate.Inherited(t), &inherited) != nil {
		return
	}
	own, _ := raw.Object["spec"].(map[string]any)
	rows := [][]string{{"FIELD", "FROM", "VALUE"}}
	for _, field := range flatten.Fields(given.Tenant) {
		if empty, isObject := field.Value.(map[string]any); isObject && len(empty) == 0 {
			continue
		}
		from, value := "template", short(field.Value)
		if _, holds, _ := unstructured.NestedFieldNoCopy(inherited, field.Path...); !holds {
			from, value = override(own, field)
		}
		rows = append(rows, []string{field.Name(), from, value})
	}
	var pools []string
	for _, pool := range copied.NodePools {
		pools = append(pools, pool.Name)
	}
	if len(pools) > 0 {
		rows = append(rows, []string{"nodePools", "template", terminal.Line(strings.Join(pools, ", "))})
	}
	if len(rows) == 1 {
		rows = nil
	}
	p.section("Template's fields", rows)
}

// override says what has taken the place of a template's field: the tenant's own, its own object around that, or the rules of pools.
func override(own map[string]any, field flatten.Field) (from, value string) {
	from, value = "tenant", "<none>"
	if mine, set, _ := unstructured.NestedFieldNoCopy(own, field.Path...); set {
		value = short(mine)
	} else if _, set := own[field.Path[0]]; !set {
		from = "pool"
	}
	return from, value + " (overrides " + short(field.Value) + ")"
}

func short(value any) string { return excerpt.Of(flatten.Text(value), valueLimit) }
