package usage

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// Labels returns the value of --labels without the spaces around its keys and values. It is nil if there are none.
func Labels(given map[string]string) (map[string]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	trimmed := labels.Set{}
	for name, value := range given {
		trimmed[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	if _, err := labels.ValidatedSelectorFromSet(trimmed); err != nil {
		return nil, fmt.Errorf("--labels: %w", err)
	}
	return trimmed, nil
}
