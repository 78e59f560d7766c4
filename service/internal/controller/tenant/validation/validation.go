// Package validation decides whether a TenantCluster's spec can be run. It
// covers what the CRD's own rules cannot.
package validation

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// maxReported keeps the message readable when a whole list is wrong.
const maxReported = 5

// Accept returns a copy of spec in its one canonical spelling, or an invalid
// error that names each faulty field and its fix.
func Accept(given *v1alpha1.TenantClusterSpec) (*v1alpha1.TenantClusterSpec, error) {
	spec := given.DeepCopy()
	var found problems

	var whole bool
	if spec.Version, whole = kubeversion.Whole(spec.Version); given.Version == "" && given.TemplateName != "" {
		found.add(specPath.Child("version"), "TenantTemplate %s has none; give one here, such as v1.34.3", given.TemplateName)
	} else if !whole {
		found.add(specPath.Child("version"), "%q is not a whole Kubernetes release from v1.32.0 on; write one such as v1.34.3", given.Version)
	}
	spec.DataStore.Name = lower(spec.DataStore.Name)
	acceptKeys(spec, &found)
	acceptNetwork(&spec.Network, &found)
	acceptEndpoint(&spec.Endpoint, &found)
	acceptControlPlane(&spec.ControlPlane, &found)
	acceptTrustFlags(&spec.ControlPlane, &found)
	acceptAddons(spec, &found)
	acceptAccess(spec, &found)
	acceptSharedFiles(spec, &found)
	acceptBackup(&spec.Backup, &found)
	acceptSleep(spec, &found)
	if spec.MaintenanceWindow != nil {
		if _, err := schedule.ParseWindow(*spec.MaintenanceWindow); err != nil {
			found.add(specPath.Child("maintenanceWindow"), "%v", err)
		}
	}
	if err := found.err(); err != nil {
		return nil, err
	}
	return spec, nil
}

var specPath = field.NewPath("spec")

// Refuse returns the error for one faulty field.
func Refuse(at *field.Path, format string, args ...any) error {
	var found problems
	found.add(at, format, args...)
	return found.err()
}

type problems field.ErrorList

// add leaves the value out of the error, since it may be a secret.
func (p *problems) add(at *field.Path, format string, args ...any) {
	*p = append(*p, field.Invalid(at, field.OmitValueType{}, fmt.Sprintf(format, args...)))
}

func (p *problems) err() error {
	var texts []string
	for _, problem := range (*p)[:min(len(*p), maxReported)] {
		texts = append(texts, problem.Field+": "+problem.Detail)
	}
	if len(*p) == 0 {
		return nil
	} else if len(*p) > maxReported {
		texts = append(texts, fmt.Sprintf("There are %d more", len(*p)-maxReported))
	}
	return chain.Invalid(v1alpha1.ReasonValidationFailed, "%s", strings.Join(texts, ". "))
}

func lower(text string) string { return strings.ToLower(strings.TrimSpace(text)) }
