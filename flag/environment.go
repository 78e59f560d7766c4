package flag

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

// FromEnvironment sets each flag that the command line left alone from its
// variable: --image-registry from BERTH_IMAGE_REGISTRY, and so on.
func FromEnvironment(flags *pflag.FlagSet, lookup func(name string) (string, bool)) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		name := "BERTH_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value, ok := lookup(name); ok && !f.Changed {
			if err := flags.Set(f.Name, strings.TrimSpace(value)); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
	})
	return errors.Join(errs...)
}
