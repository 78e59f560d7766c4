package flag

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// selecting matches the keys by which Berth or Kubernetes selects pods. A tenant's editor must not choose their values.
var selecting = regexp.MustCompile(`^(([^/]*\.)?berth\.dev/.*|app\.kubernetes\.io/(component|managed-by)|pod-template-hash)$`)

func completeCostLabels(keys []string) error {
	for i, given := range keys {
		if keys[i] = strings.TrimSpace(given); len(validation.IsQualifiedName(keys[i])) > 0 {
			return fmt.Errorf("--cost-labels must list keys of labels, such as example.com/team, not %q", given)
		} else if selecting.MatchString(keys[i]) {
			return fmt.Errorf("--cost-labels cannot have %s, which belongs to Berth or Kubernetes", keys[i])
		}
	}
	return nil
}
