package fleetpage

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Private serves a whole board, on loopback, to whoever knows its token.
type Private struct {
	board *Board
	// token is in the path. A cookie would also be sent to every other port of the host.
	token string
}

// NewPrivate returns a page with a new token.
func NewPrivate(board *Board) *Private { return &Private{board: board, token: rand.Text()} }

// URL is the page's address, when it is served on address.
func (p *Private) URL(address net.Addr) string {
	return "http://" + address.String() + "/" + p.token + "/"
}

func (p *Private) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w)
	token, file, inFolder := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !isLoopback(r.Host):
		http.Error(w, "This page answers only to 127.0.0.1 and localhost.", http.StatusMisdirectedRequest)
	case subtle.ConstantTimeCompare([]byte(token), []byte(p.token)) != 1:
		http.Error(w, "Open the whole address that berth dashboard printed. Each run has a new one.", http.StatusForbidden)
	case !inFolder:
		http.Redirect(w, r, "/"+p.token+"/", http.StatusFound)
	default:
		route(w, r, file, func() { p.board.stream(r.Context(), w, p.board.scope, unfiltered) })
	}
}

// isLoopback refuses a name that a stranger's DNS could point here. It takes any port, so that one can be forwarded.
func isLoopback(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower((&url.URL{Host: host}).Hostname()))
}
