package validation

import (
	"path"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Source is a Secret or ConfigMap that the control plane's pods read.
type Source struct {
	Path                      *field.Path
	SecretName, ConfigMapName string
	OfSidecar                 bool
}

// Sources lists those that a spec names.
func Sources(plane *v1alpha1.ControlPlane) (sources []Source) {
	mounted := func(parent *field.Path, volumes []v1alpha1.Volume, ofSidecar bool) {
		for i, volume := range volumes {
			sources = append(sources, Source{parent.Child("extraVolumes").Index(i), volume.SecretName, volume.ConfigMapName, ofSidecar})
		}
	}
	for _, component := range Components(plane) {
		mounted(component.Path, component.ExtraVolumes, false)
	}
	for i, sidecar := range plane.Sidecars {
		at := planePath.Child("sidecars").Index(i)
		mounted(at, sidecar.ExtraVolumes, true)
		for j, variable := range sidecar.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				sources = append(sources, Source{at.Child("env").Index(j), from.SecretKeyRef.Name, "", true})
			} else if from != nil && from.ConfigMapKeyRef != nil {
				sources = append(sources, Source{at.Child("env").Index(j), "", from.ConfigMapKeyRef.Name, true})
			}
		}
	}
	return sources
}

func acceptSidecars(plane *v1alpha1.ControlPlane, found *problems) {
	names := sets.New[string]()
	for i := range plane.Sidecars {
		sidecar, at := &plane.Sidecars[i], planePath.Child("sidecars").Index(i)
		sidecar.Name, sidecar.Image = lower(sidecar.Name), strings.TrimSpace(sidecar.Image)
		switch name := at.Child("name"); {
		case len(validation.IsDNS1123Label(sidecar.Name)) > 0:
			found.add(name, "%q is not a container's name; use letters, digits and '-'", sidecar.Name)
		case strings.HasPrefix(sidecar.Name, "kube-"):
			found.add(name, "%s begins like the control plane's own containers; choose a name that does not begin with kube-", sidecar.Name)
		case names.Has(sidecar.Name):
			found.add(name, "%s is used twice; give each sidecar its own name", sidecar.Name)
		}
		if names.Insert(sidecar.Name); sidecar.Image == "" || strings.ContainsFunc(sidecar.Image, unicode.IsSpace) {
			found.add(at.Child("image"), "must be an image, such as registry.example.com/shipper:1.0")
		}
		for j, variable := range sidecar.Env {
			acceptValueFrom(at.Child("env").Index(j), variable.ValueFrom, found)
		}
		acceptVolumes(at, sidecar.ExtraVolumes, []string{v1alpha1.SharedDir, "/dev", "/proc", "/sys"}, found)
	}
	for i, volume := range plane.APIServer.ExtraVolumes {
		if len(plane.Sidecars) > 0 && within(volume.MountPath, v1alpha1.SharedDir) {
			found.add(planePath.Child("apiServer", "extraVolumes").Index(i), "mountPath %s is in the folder of the sidecars; choose another", volume.MountPath)
		}
	}
}

// acceptValueFrom allows no optional source: a Secret that does not exist yet could turn out to be one of Berth's.
func acceptValueFrom(at *field.Path, from *corev1.EnvVarSource, found *problems) {
	var optional *bool
	switch {
	case from == nil:
	case from.FileKeyRef != nil:
		found.add(at, "fileKeyRef cannot be used; read the file from the sidecar itself")
	case from.SecretKeyRef != nil:
		acceptSource(at, &from.SecretKeyRef.Name, new(string), found)
		optional = from.SecretKeyRef.Optional
	case from.ConfigMapKeyRef != nil:
		acceptSource(at, new(string), &from.ConfigMapKeyRef.Name, found)
		optional = from.ConfigMapKeyRef.Optional
	}
	if ptr.Deref(optional, false) {
		found.add(at, "optional cannot be used, since Berth checks each source before a pod reads it; remove it")
	}
}

// acceptSharedFiles checks what the API server leaves for sidecars, or expects of them.
func acceptSharedFiles(spec *v1alpha1.TenantClusterSpec, found *problems) {
	alone := len(spec.ControlPlane.Sidecars) == 0
	if spec.Audit.ToFile && (alone || spec.Audit.Policy == "") {
		found.add(specPath.Child("audit", "toFile"), "needs a policy, and a sidecar that ships the file; add them, or remove it")
	}
	socket, at := &spec.Encryption.KMSSocket, specPath.Child("encryption", "kmsSocket")
	if *socket = strings.TrimPrefix(strings.TrimSpace(*socket), "unix://"); *socket == "" {
		return
	}
	if *socket = path.Clean(*socket); !strings.HasPrefix(*socket, v1alpha1.SharedDir+"/") || strings.ContainsAny(*socket, "?#% ") {
		found.add(at, "must be a plain path in %[1]s, such as %[1]s/kms.sock", v1alpha1.SharedDir)
	} else if alone {
		found.add(at, "no sidecar is there to serve it; add the plugin to spec.controlPlane.sidecars")
	}
}
