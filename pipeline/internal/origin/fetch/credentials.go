package fetch

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"
)

// defaultTokenUser goes with a token when no user name is configured. GitHub, GitLab and Gitea accept it.
const defaultTokenUser = "x-access-token"

// login is a user name and password, and where they came from.
type login struct{ user, password, source string }

// loginSource looks up the login for a URL and, if it is not empty, a user. It returns nil if it has none.
type loginSource func(ctx context.Context, u *url.URL, user string) *login

// configuredLogin returns the login that the config or the URL names, or nil.
func configuredLogin(u *url.URL, access Access) (*login, error) {
	if access.TokenEnv != "" {
		token := strings.TrimSpace(os.Getenv(access.TokenEnv))
		if token == "" {
			return nil, permanentf("the environment variable that auth.token_env names%s is empty",
				variableName(access.TokenEnv))
		}
		user := cmp.Or(access.Username, u.User.Username(), defaultTokenUser)
		return &login{user, token, "the token in $" + access.TokenEnv}, nil
	}
	if u.User != nil {
		password, _ := u.User.Password()
		return &login{u.User.Username(), password, "the credentials in the URL"}, nil
	}
	return nil, nil
}

// basicAuth encodes a login as HTTP basic authentication does.
func basicAuth(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}

// variableName shows a name only if it looks like one, since people paste the secret itself in its place.
func variableName(name string) string {
	if name != strings.ToUpper(name) {
		return ""
	}
	return " (" + name + ")"
}

// helperLogin asks git's credential helpers, and lets nothing prompt.
func helperLogin(ctx context.Context, u *url.URL, user string) *login {
	query := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if user != "" {
		query.User = url.User(user)
	}
	cmd := exec.CommandContext(ctx, "git", "credential", "fill")
	cmd.Stdin = strings.NewReader("url=" + query.String() + "\n\n")
	cmd.Env = append(os.Environ(),
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never",
		"GIT_DIR="+os.DevNull, // or a repository in the working directory could name helpers to run
	)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	found := &login{source: "the password from git's credential helper"}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		switch key {
		case "username":
			found.user = value
		case "password":
			found.password = value
		}
	}
	return found
}
