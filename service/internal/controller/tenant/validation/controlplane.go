package validation

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

var flagName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

var planePath = specPath.Child("controlPlane")

// reservedPaths hold the programs, their keys, or what the runtime mounts.
var reservedPaths = []string{key.FilesDir, key.ConfigDir, "/usr/local/bin", "/go-runner", "/dev", "/proc", "/sys"}

// Components returns each container's settings under its field's path.
func Components(plane *v1alpha1.ControlPlane) []NamedComponent {
	return []NamedComponent{
		{planePath.Child("apiServer"), &plane.APIServer, apiServerFlags},
		{planePath.Child("controllerManager"), &plane.ControllerManager, controllerManagerFlags},
		{planePath.Child("scheduler"), &plane.Scheduler, schedulerFlags},
	}
}

// NamedComponent is one container's settings.
type NamedComponent struct {
	Path *field.Path
	*v1alpha1.Component

	owned []ownedFlags
}

func acceptControlPlane(plane *v1alpha1.ControlPlane, found *problems) {
	for _, component := range Components(plane) {
		acceptArgs(component, found)
		acceptVolumes(component.Path, component.ExtraVolumes, reservedPaths, found)
	}
	acceptSidecars(plane, found)
	acceptLabels(planePath.Child("podLabels"), plane.PodLabels, found)
	acceptPodAnnotations(plane.PodAnnotations, found)
}

func acceptArgs(component NamedComponent, found *problems) {
	for i := range component.ExtraArgs {
		arg, at := &component.ExtraArgs[i], component.Path.Child("extraArgs").Index(i)
		// Kubernetes' programs read an underscore in a flag's name as a dash.
		arg.Name = strings.TrimLeft(strings.ReplaceAll(lower(arg.Name), "_", "-"), "-")
		if !flagName.MatchString(arg.Name) {
			// The name is left out, since it may have a secret value pasted into it.
			found.add(at, "name must be a flag's name alone, such as event-ttl; put the rest in value")
		} else if advice, ok := owner(component.owned, arg.Name); ok {
			found.add(at, "Berth owns --%s; %s", arg.Name, advice)
		} else if strings.ContainsRune(arg.Value, 0) {
			found.add(at, "the value holds a NUL character; remove it")
		}
	}
}

func acceptVolumes(parent *field.Path, volumes []v1alpha1.Volume, reserved []string, found *problems) {
	taken := slices.Clone(reserved)
	for i := range volumes {
		volume, at := &volumes[i], parent.Child("extraVolumes").Index(i)
		acceptSource(at, &volume.SecretName, &volume.ConfigMapName, found)
		volume.MountPath = path.Clean(strings.TrimSpace(volume.MountPath))
		clash := slices.IndexFunc(taken, func(other string) bool { return within(other, volume.MountPath) || within(volume.MountPath, other) })
		switch {
		case !path.IsAbs(volume.MountPath) || strings.Contains(volume.MountPath, ":"):
			found.add(at, "mountPath %q must be an absolute path without a colon", volume.MountPath)
		case volume.MountPath != strings.TrimSpace(volume.MountPath):
			found.add(at, "mountPath %q ends in a space; remove it", volume.MountPath)
		case clash >= 0:
			found.add(at, "mountPath %s overlaps %s; choose another folder", volume.MountPath, taken[clash])
		}
		taken = append(taken, volume.MountPath)
	}
}

func within(inner, outer string) bool {
	return strings.HasPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
}

// acceptSource checks the one of two names that the CRD lets be set.
func acceptSource(at *field.Path, secretName, configMapName *string, found *problems) {
	*secretName, *configMapName = lower(*secretName), lower(*configMapName)
	if name := *secretName + *configMapName; len(validation.IsDNS1123Subdomain(name)) > 0 {
		found.add(at, "%q is not an object's name; name a Secret or ConfigMap of this namespace", name)
	}
}
