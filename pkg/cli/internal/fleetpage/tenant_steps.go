package fleetpage

import "berth.dev/berth/pkg/apis/berth/v1alpha1"

// tenantSteps are short forms of the entries of docs/troubleshooting.md. No command here deletes or restarts anything.
func tenantSteps(t *v1alpha1.TenantCluster) (byReason map[string]step, usual step) {
	target := " " + t.Name + " -n " + t.Namespace
	describe, edit, stores := "berth describe"+target, "kubectl edit tenantcluster"+target, "kubectl get datastores -o wide"
	makeRoom := step{"Delete objects in the tenant, or raise spec.dataStore.quota.", edit}
	return map[string]step{
		v1alpha1.ReasonValidationFailed:     {"Correct what the message names.", edit},
		v1alpha1.ReasonTemplateNotFound:     {"Ask for that TenantTemplate, or name another.", edit},
		v1alpha1.ReasonPolicyViolated:       {"Change the tenant, or ask for a change of the policy.", edit},
		v1alpha1.ReasonProvisioningFailed:   {"Fix what the message names. Berth keeps trying.", describe},
		v1alpha1.ReasonUnavailablePods:      {"Fix what the message says of the pods. Berth keeps trying.", describe},
		v1alpha1.ReasonControllersInactive:  {"Look for a webhook that refuses the controllers' writes.", "berth logs" + target + " -c controller-manager"},
		v1alpha1.ReasonAPIUnreachable:       {"Check the tenant's store, and look for a NetworkPolicy that blocks the operator.", describe},
		v1alpha1.ReasonNoExternalEndpoint:   {"Read the events of the tenant's Service.", "kubectl describe services -n " + t.Namespace},
		v1alpha1.ReasonManifestFailed:       {"Correct the manifest that the message names. Berth reads it again at once.", describe},
		v1alpha1.ReasonApplyFailed:          {"Look for a webhook in the tenant that is down.", describe},
		v1alpha1.ReasonWebhookUnavailable:   {"Check the pods of that webhook, and the tunnel.", describe},
		v1alpha1.ReasonNodesNotReady:        {"Repair those nodes, or delete the Nodes of machines that are gone.", describe},
		v1alpha1.ReasonNoAgent:              {"Check that the nodes can reach the address in status.tunnel.", describe},
		v1alpha1.ReasonWaitingForNodes:      {"Do on those nodes what the message says, or remove them.", describe},
		v1alpha1.ReasonQuotaNearlyUsed:      makeRoom,
		v1alpha1.ReasonQuotaExceeded:        makeRoom,
		v1alpha1.ReasonThrottled:            {"Find the client that writes so much, or move the tenant to another store.", describe},
		v1alpha1.ReasonMoveFailed:           {"Fix the new store, or name the old one in spec.dataStore.name.", stores},
		v1alpha1.ReasonNoDataStore:          {"Add a DataStore, or make room in one.", stores},
		v1alpha1.ReasonDataStoreUnavailable: {"Repair the store. Its tenants then recover by themselves.", stores},
		v1alpha1.ReasonStoreFull:            {"Purge deleted tenants, or move a tenant to another store.", stores},
		v1alpha1.ReasonDataLost:             {"Put the store's volumes back, or restore a backup.", describe},
		v1alpha1.ReasonKeysMissing:          {"Put the keyring's Secret back, or restore a backup.", describe},
		v1alpha1.ReasonTerminating:          {"The deletion is taking long. Look at what it waits for.", describe},
		v1alpha1.ReasonBackupFailed:         {"Read why the backup failed.", "kubectl get tenantbackups -o wide -n " + t.Namespace},
		v1alpha1.ReasonExpiresSoon:          {"Extend its ttl if it is still needed.", "berth extend" + target + " --by 1d"},
		v1alpha1.ReasonExpired:              {"If it is still needed, undelete it while its data is kept.", "berth get --deleted -n " + t.Namespace},
		reasonCertificateExpiring:           {"Resume the tenant if it is paused. Otherwise CertificatesReady says what blocks the renewal.", describe},
		reasonCAExpiring:                    {"Plan a rotation of the CA, in which each node takes part.", "berth rotate --help"},
	}, step{"Fix what the message names, and look up its reason on the troubleshooting page.", describe}
}
