package rolloutplan

import (
	"fmt"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// noteTemplates fixes the revisions with the target. So an edit that is made later reaches no wave that its canary has not seen.
func (p *planner) noteTemplates() error {
	switch name := p.Target.Template; {
	case p.Target.Refresh == "":
	case p.rollout.Status.Target == p.Target:
		p.Templates = p.rollout.Status.Templates
	case name == "":
		p.Templates = p.Revisions
	case p.Revisions[name] == "":
		return fmt.Errorf("spec.templateName: there is no TenantTemplate %s; correct the name, or create it", name)
	default:
		p.Templates = map[string]string{name: p.Revisions[name]}
	}
	return nil
}

// concerns leaves out the tenants of pools, which are replaced and not changed.
func (p *planner) concerns(t *v1alpha1.TenantCluster) bool {
	return !tenantstate.Pooled(t) && (p.Target.Template == "" || p.Target.Template == t.Spec.TemplateName)
}

// refreshed reports whether a tenant has had the rollout's refresh, or needs none.
func (p *planner) refreshed(t *v1alpha1.TenantCluster) bool {
	return t.Status.Components.Refresh == p.Target.Refresh || p.needsNoRefresh(t)
}

func (p *planner) needsNoRefresh(t *v1alpha1.TenantCluster) bool {
	return p.Target.Refresh == "" || !p.rollout.Spec.RefreshComponents && tenantstate.HasRevision(t, p.Templates[p.Target.Template])
}

// templateChange says why a refresh would not give a tenant the revision that the rollout carries, or returns "".
func (p *planner) templateChange(t *v1alpha1.TenantCluster) string {
	name := t.Spec.TemplateName
	switch present := p.Revisions[name]; {
	case p.Target.Refresh == "" || present == p.Templates[name] || tenantstate.HasRevision(t, present):
		return ""
	case present != "":
		return "TenantTemplate " + name + " has been edited since the rollout began."
	case p.Target.Template != "":
		return "TenantTemplate " + name + " has been deleted since the rollout began."
	default:
		return ""
	}
}

// canGoBack reports whether a tenant could still go back to the template that it had before a rollout.
func canGoBack(t *v1alpha1.TenantCluster) bool {
	return t.Status.Template != nil && t.Status.Template.Previous != nil
}
