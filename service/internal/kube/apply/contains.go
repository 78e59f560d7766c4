package apply

import "slices"

// Contains reports whether have holds all of want. Lists must have the same length.
func Contains(have, want any) bool {
	switch want := want.(type) {
	case nil:
		return true
	case map[string]any:
		have, _ := have.(map[string]any)
		for name, value := range want {
			// A status, also that of a claim template, is the server's to fill.
			_, nested := value.(map[string]any)
			if status := nested && name == "status"; !status && !Contains(have[name], value) {
				return false
			}
		}
		return true
	case []any:
		have, _ := have.([]any)
		return slices.EqualFunc(have, want, Contains)
	default:
		return have == want
	}
}
