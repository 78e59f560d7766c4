package main

import (
	"encoding/json"
	"net/http"
)

// review is the part of an AdmissionReview that the webhook reads.
type review struct {
	Request *struct {
		UID    string
		Object struct {
			Metadata struct{ Labels map[string]string }
		}
	}
}

// webhook allows every object but those labelled refuse=true. Its refusal names
// the pod, so that a test can tell which one answered.
func webhook(hostname string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var asked review
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || asked.Request == nil {
			http.Error(w, "the body is not an AdmissionReview with a request", http.StatusBadRequest)
			return
		}
		refused := asked.Request.Object.Metadata.Labels["refuse"] == "true"
		response := map[string]any{"uid": asked.Request.UID, "allowed": !refused}
		if refused {
			response["status"] = map[string]any{"code": http.StatusForbidden, "message": "refused by " + hostname}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
	}
}
