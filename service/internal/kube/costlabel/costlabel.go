// Package costlabel picks out the labels by which costs are shared out.
package costlabel

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Keys are those of the chart's costLabels.
type Keys []string

// Of returns those of the labels that an object has.
func (k Keys) Of(object metav1.Object) map[string]string {
	chosen := map[string]string{}
	for _, key := range k {
		if value, has := object.GetLabels()[key]; has {
			chosen[key] = value
		}
	}
	return chosen
}
