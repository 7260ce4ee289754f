package fetch

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
)

// tokenUser goes with a token when no user name is configured. GitHub, GitLab and Gitea accept it.
const tokenUser = "x-access-token"

var netrcWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)

// login is a user name and password, and where they came from.
type login struct{ user, password, source string }

// configuredLogin returns what the config or the URL names, or nil.
func configuredLogin(u *url.URL, access Access) (*login, error) {
	if access.TokenEnv != "" {
		token := strings.TrimSpace(os.Getenv(access.TokenEnv))
		if token == "" {
			return nil, permanentf("the environment variable that auth.token_env names%s is empty", variableName(access.TokenEnv))
		}
		return &login{cmp.Or(access.Username, u.User.Username(), tokenUser), token, "the token in $" + access.TokenEnv}, nil
	}
	if u.User != nil {
		password, _ := u.User.Password()
		return &login{u.User.Username(), password, "the credentials in the URL"}, nil
	}
	return nil, nil
}

// variableName shows a name only if it looks like one, since people paste the secret itself in its place.
func variableName(name string) string {
	if name != strings.ToUpper(name) {
		return ""
	}
	return " (" + name + ")"
}

// netrcLogin ignores the "default" entry, which would give one password to every host that asks.
func netrcLogin(_ context.Context, u *url.URL, user string) *login {
	data, err := os.ReadFile(cmp.Or(os.Getenv("NETRC"), homedir.File(".netrc")))
	if err != nil {
		data, _ = os.ReadFile(homedir.File("_netrc"))
	}
	var entries []*login
	entry := &login{}
	for words := netrcWords(string(data)); len(words) > 1; words = words[1:] {
		switch words[0] {
		case "default":
			entry = &login{}
			continue
		case "machine":
			entry = &login{source: "the password in .netrc"}
			if strings.EqualFold(words[1], u.Hostname()) {
				entries = append(entries, entry)
			}
		case "login":
			entry.user = words[1]
		case "password":
			entry.password = words[1]
		}
		words = words[1:]
	}
	for _, entry := range entries {
		if entry.password != "" && (user == "" || user == entry.user) {
			return entry
		}
	}
	return nil
}

// netrcWords splits a .netrc into words, without comments and macros.
func netrcWords(text string) []string {
	var words []string
	inMacro := false
	for line := range strings.Lines(text) {
		if inMacro {
			inMacro = strings.TrimSpace(line) != ""
			continue
		}
		for _, word := range netrcWord.FindAllString(line, -1) {
			isValue := len(words) > 0 && words[len(words)-1] == "password"
			if !isValue && (word == "macdef" || word[0] == '#') {
				inMacro = word == "macdef"
				break
			}
			if unquoted, err := strconv.Unquote(word); err == nil && word[0] == '"' {
				word = unquoted
			}
			words = append(words, word)
		}
	}
	return words
}

// helperLogin asks git's credential helpers, and lets nothing prompt.
func helperLogin(ctx context.Context, u *url.URL, user string) *login {
	asked := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if user != "" {
		asked.User = url.User(user)
	}
	cmd := exec.CommandContext(ctx, "git", "credential", "fill")
	cmd.Stdin = strings.NewReader("url=" + asked.String() + "\n\n")
	// GIT_DIR keeps the helpers of whatever repository we stand in from running.
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "GIT_DIR="+os.DevNull)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	found := &login{source: "the password from git's credential helper"}
	for line := range strings.Lines(string(out)) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "="); key {
		case "username":
			found.user = value
		case "password":
			found.password = value
		}
	}
	return found
}
