package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

// specFlags describe a new rollout.
type specFlags struct {
	set *pflag.FlagSet

	file, version, template, selector, concurrent, completeWhen string
	waves                                                       []string
	refresh                                                     bool
	soak, deadline                                              time.Duration
	failures                                                    int32
}

func addSpecFlags(cmd *cobra.Command) *specFlags {
	f := &specFlags{set: pflag.NewFlagSet("spec", pflag.ContinueOnError)}
	f.set.StringVar(&f.version, "version", "", "The Kubernetes release to reach")
	f.set.BoolVar(&f.refresh, "refresh-components", false, "Give each tenant the images and pod settings of the running Berth")
	f.set.StringVar(&f.template, "template", "", "Bring the tenants of this TenantTemplate to its present revision")
	f.set.StringVarP(&f.selector, "selector", "l", "", "The labels of the tenants (default: all tenants)")
	f.set.StringArrayVar(&f.waves, "wave", nil, "A wave, as NAME:SELECTOR or NAME:SELECTOR:SOAK; repeat it in order. Other tenants go last")
	usage.DurationVar(f.set, &f.soak, "soak", 0, "How long a tenant must stay healthy, where its wave does not say")
	f.set.StringVar(&f.concurrent, "max-concurrent", "", "How many tenants are under way at once: a number or a percentage (default 1)")
	usage.DurationVar(f.set, &f.deadline, "progress-deadline", 0, "How long one tenant may take (default 30m)")
	f.set.Int32Var(&f.failures, "max-failures", 0, "How many tenants may fail before the rollout halts")
	f.set.StringVar(&f.completeWhen, "complete-when", "", "Managed, or AllNodes to also wait for nodes joined by hand (default Managed)")
	cmd.Flags().AddFlagSet(f.set)
	cmd.Flags().StringVarP(&f.file, "filename", "f", "", "A FleetRollout in YAML, in place of the flags that describe one; - for standard input")
	usage.Suggest(cmd, "complete-when", v1alpha1.CompleteWhenManaged, v1alpha1.CompleteWhenAllNodes)
	return f
}

// described reports whether a flag gives a part of the spec.
func (f *specFlags) described() (found bool) {
	f.set.VisitAll(func(flag *pflag.Flag) { found = found || flag.Changed })
	return found
}

// rollout returns the one that the flags or the file describe. name may be empty.
func (f *specFlags) rollout(cmd *cobra.Command, name string) (rollout *v1alpha1.FleetRollout, err error) {
	switch {
	case f.file != "" && f.described():
		return nil, usage.Errorf(cmd, "--filename cannot be combined with flags that describe the rollout")
	case f.file != "":
		if rollout, err = read(f.file, cmd.InOrStdin()); err != nil {
			return nil, err
		}
	default:
		rollout = &v1alpha1.FleetRollout{}
		if rollout.Spec, err = f.spec(); err != nil {
			return nil, usage.Errorf(cmd, "%w", err)
		}
	}
	if err := check(&rollout.Spec); err != nil {
		return nil, usage.Errorf(cmd, "%w", err)
	}
	standard := cmp.Or(rollout.Spec.TemplateName, "refresh") + "-" + time.Now().UTC().Format("20060102-150405")
	if version := rollout.Spec.Version; version != "" {
		standard = "to-" + strings.ReplaceAll(version[1:], ".", "-")
	}
	rollout.Name = cmp.Or(name, rollout.Name, standard)
	rollout.SetGroupVersionKind(kube.RolloutKind)
	return rollout, nil
}

func (f *specFlags) spec() (spec v1alpha1.FleetRolloutSpec, err error) {
	spec = v1alpha1.FleetRolloutSpec{
		Version: f.version, RefreshComponents: f.refresh, MaxFailures: f.failures, CompleteWhen: v1alpha1.CompleteWhen(f.completeWhen),
		Soak: duration(f.soak), ProgressDeadline: duration(f.deadline),
	}
	if spec.TemplateName, err = usage.ObjectName("template", f.template, kube.TemplateKind.Kind); err != nil {
		return spec, err
	} else if spec.TemplateName == "" && f.set.Changed("template") {
		return spec, errors.New("--template is empty; name a TenantTemplate, or leave the flag out for all tenants")
	}
	if text := strings.ReplaceAll(f.concurrent, " ", ""); text != "" {
		spec.MaxConcurrent = new(intstr.Parse(text))
	}
	if spec.Selector, err = selector("--selector", f.selector); err != nil {
		return spec, err
	}
	for _, text := range f.waves {
		wave, err := parseWave(text)
		if err != nil {
			return spec, fmt.Errorf("--wave %q %w; write NAME:SELECTOR or NAME:SELECTOR:SOAK, such as canary:ring=canary:10m", text, err)
		}
		spec.Waves = append(spec.Waves, wave)
	}
	return spec, nil
}

func parseWave(text string) (wave v1alpha1.Wave, err error) {
	parts := strings.SplitN(text, ":", 3)
	if wave.Name = strings.TrimSpace(parts[0]); wave.Name == "" || strings.Contains(wave.Name, "=") {
		return wave, errors.New("has no name")
	} else if len(parts) == 1 {
		return wave, errors.New("has no selector")
	} else if len(parts) == 3 {
		soak, err := time.ParseDuration(strings.ToLower(strings.TrimSpace(parts[2])))
		if err != nil || soak < 0 {
			return wave, errors.New("has a soak time that is negative or has no unit")
		}
		wave.Soak = &metav1.Duration{Duration: soak}
	}
	wave.Selector, err = selector("has a bad selector", parts[1])
	return wave, err
}

func duration(given time.Duration) *metav1.Duration {
	if given == 0 {
		return nil
	}
	return &metav1.Duration{Duration: given}
}

// notEqual is the one form of a selector that a manifest has no operator for.
var notEqual = regexp.MustCompile(`!=\s*([^,\s]*)`)

func selector(flag, text string) (*metav1.LabelSelector, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	parsed, err := metav1.ParseToLabelSelector(notEqual.ReplaceAllString(text, " notin ($1)"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return parsed, nil
}

var share = regexp.MustCompile(`^([1-9]\d*|(100|[1-9]\d?)%)$`)

// check refuses what the CRD would, so that a plan is of a rollout that could start.
func check(spec *v1alpha1.FleetRolloutSpec) (err error) {
	switch {
	case spec.Version == "" && spec.TemplateName == "" && !spec.RefreshComponents:
		return errors.New("a rollout needs --version, --template or --refresh-components")
	case spec.MaxConcurrent != nil && !share.MatchString(spec.MaxConcurrent.String()):
		return fmt.Errorf("--max-concurrent must be a number of at least 1, or a percentage from 1%% to 100%%, not %q", spec.MaxConcurrent)
	case spec.MaxFailures < 0 || spec.Soak != nil && spec.Soak.Duration < 0:
		return errors.New("--max-failures and --soak cannot be negative")
	case spec.ProgressDeadline != nil && spec.ProgressDeadline.Duration < time.Second:
		return errors.New("--progress-deadline must be at least 1s")
	case spec.Version != "":
		if spec.Version, err = usage.KubernetesVersion(spec.Version); err != nil {
			return err
		}
	}
	spec.CompleteWhen, err = usage.Choice("complete-when", string(spec.CompleteWhen), v1alpha1.CompleteWhenManaged, v1alpha1.CompleteWhenAllNodes)
	return err
}
