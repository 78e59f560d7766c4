package quota

import "k8s.io/apimachinery/pkg/api/resource"

const mebibyte = 1 << 20

// shown rounds a size up. It falls a little late, so that a size at the edge does not write the status again and again.
func shown(used int64, last *resource.Quantity) *resource.Quantity {
	if last != nil && used <= last.Value() && used > last.Value()-mebibyte*5/4 {
		return last
	}
	return quantity((used + mebibyte - 1) / mebibyte * mebibyte)
}

func quantity(bytes int64) *resource.Quantity { return resource.NewQuantity(bytes, resource.BinarySI) }
