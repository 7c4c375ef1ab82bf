package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"daybook/commands"
	"daybook/domain"
)

const (
	cookieName  = "daybook_session"
	sessionLife = 8 * time.Hour
	signInPath  = Root + "sign-in"
)

// session is what the cookie holds, sealed. Its key is checked on every request, so revoking that ends it.
type session struct {
	Secret domain.KeySecret  `json:"key"`
	Tenant domain.TenantName `json:"tenant"`
	Ends   time.Time         `json:"ends"`
	Era    era               `json:"era"`
}

var (
	errBadKey      = &problem{Status: http.StatusForbidden, Field: "key", Detail: "that API key is unknown or revoked"}
	errSessionOver = errors.New("the session is over")
)

func (s sealer) sessionOf(r *http.Request, now time.Time) (_ session, live bool) {
	for _, cookie := range r.CookiesNamed(cookieName) {
		if found, ok := unseal[session](s, cookieName, cookie.Value); ok && now.Before(found.Ends) {
			return found, true
		}
	}
	return session{}, false
}

// signedIn sends whoever has no session to sign in.
func signedIn(page handler) handler {
	return func(v *visit) error {
		var live bool
		if v.session, live = v.console.sealer.sessionOf(v.r, time.Now()); !live {
			return v.askToSignIn()
		}
		return v.admit(func(v *visit) (err error) {
			if v.User, err = v.authenticate(); errors.Is(err, errSessionOver) {
				return v.askToSignIn()
			} else if err != nil {
				return err
			}
			v.recallDone()
			return page(v)
		})
	}
}

// authenticate fails with errSessionOver if the session's key has been revoked, or has signed out since.
func (v *visit) authenticate() (domain.Key, error) {
	ctx, cancel := v.bounded()
	defer cancel()
	key, err := v.console.Access.Authenticate(ctx, v.session.Secret)
	if errors.Is(err, commands.ErrNoSuchKey) {
		return domain.Key{}, errSessionOver
	} else if err != nil {
		return domain.Key{}, err
	}
	if present, err := v.console.eraOf(ctx, key.ID); err != nil || present != v.session.Era {
		return domain.Key{}, cmp.Or(err, errSessionOver)
	}
	return key, nil
}

func (v *visit) askToSignIn() error {
	query := url.Values{}
	if here := v.r.URL.RequestURI(); here != Root {
		query.Set("next", here)
	}
	if v.r.Method == http.MethodPost {
		query.Set("unsent", "true")
	}
	return v.redirect(address(signInPath, query))
}

func showSignIn(v *visit) error { return show(v, "sign-in", struct{}{}) }

func signIn(v *visit) error {
	if err := v.readForm(); err != nil {
		return err
	}
	if err := v.admit(startSession); err != nil {
		v.reject(err)
		return showSignIn(v)
	}
	return v.redirect(within(v.Value("next")))
}

func startSession(v *visit) error {
	s := session{Secret: domain.KeySecret(v.Value("key")), Ends: time.Now().Add(sessionLife)}
	if !s.Secret.WellFormed() {
		return &problem{Status: http.StatusBadRequest, Field: "key", Detail: "an API key is dbk_ and 48 letters and digits"}
	}
	ctx, cancel := v.bounded()
	defer cancel()
	key, err := v.console.Access.Authenticate(ctx, s.Secret)
	if errors.Is(err, commands.ErrNoSuchKey) {
		return errBadKey
	} else if err != nil {
		return err
	}
	if s.Tenant, err = v.console.Reader.TenantName(ctx, key.Tenant); err != nil {
		return err
	}
	if s.Era, err = v.console.eraOf(ctx, key.ID); err != nil {
		return err
	}
	sealed, err := seal(v.console.sealer, cookieName, &s)
	if err == nil {
		v.setCookie(sealed, int(sessionLife.Seconds()))
	}
	return err
}

// setCookie learns of a proxy's TLS from the browser's Origin. Whoever lies about that only locks themselves out.
func (v *visit) setCookie(value string, seconds int) {
	secure := v.r.TLS != nil || strings.HasPrefix(v.r.Header.Get("Origin"), "https://") || v.r.Header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: Root, MaxAge: seconds, HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode,
	})
}

// within returns an address if it is one of the console's own, and otherwise Root.
func within(next string) string {
	to, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, Root) || strings.Contains(to.Path, `\`) || path.Clean(to.Path) != strings.TrimSuffix(to.Path, "/") {
		return Root
	}
	return to.RequestURI()
}
