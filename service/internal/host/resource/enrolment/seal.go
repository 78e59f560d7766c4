package enrolment

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"

	"filippo.io/age"
	"github.com/giantswarm/microerror"

	"berth.dev/berth/internal/hostlink"
)

// seal makes a credential useless to whoever else holds the enrolment line.
func seal(credential hostlink.Credential, recipient age.Recipient) (string, error) {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, recipient)
	if err != nil {
		return "", microerror.Mask(err)
	}
	if err := errors.Join(json.NewEncoder(w).Encode(credential), w.Close()); err != nil {
		return "", microerror.Mask(err)
	}
	return base64.StdEncoding.EncodeToString(sealed.Bytes()), nil
}
