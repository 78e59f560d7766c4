package lifecycle

import "k8s.io/apimachinery/pkg/util/version"

// Minor returns the minor number of a Kubernetes version, or 0 if it has none.
func Minor(text string) int { return int(parse(text).Minor()) }

// Compare orders two Kubernetes versions as cmp.Compare does. One that does not parse comes first.
func Compare(a, b string) int {
	switch x, y := parse(a), parse(b); {
	case x.LessThan(y):
		return -1
	case y.LessThan(x):
		return 1
	default:
		return 0
	}
}

func parse(text string) *version.Version {
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return version.MajorMinor(0, 0)
	}
	return parsed
}
