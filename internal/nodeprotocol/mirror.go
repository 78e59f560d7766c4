package nodeprotocol

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"berth.dev/berth/internal/agentprotocol"
)

var registryName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?(:[0-9]{1,5})?$`)

// Mirrors returns registries and their mirrors' URLs in their normal forms. Its error completes the name of the setting.
func Mirrors[URL ~string](given map[string]URL) (map[string]string, error) {
	mirrors := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		registry := strings.ToLower(strings.TrimSpace(name))
		if !registryName.MatchString(registry) {
			return nil, fmt.Errorf("has the key %.80q, which is not a registry as images name it; write one such as docker.io", name)
		}
		url, err := agentprotocol.Mirror(string(given[name]))
		if err != nil {
			return nil, fmt.Errorf("has for %s no usable URL; write one without credentials, such as https://mirror.example.com", registry)
		}
		mirrors[registry] = url
	}
	return mirrors, nil
}
