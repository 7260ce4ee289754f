package fetch

import (
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const longestMessage = 1000

// secrets collects what an operation must not reveal. Servers quote requests, so every error is filtered.
type secrets []string

func (s *secrets) addLogin(user, password string) {
	if password != "" {
		*s = append(*s, base64.StdEncoding.EncodeToString([]byte(user+":"+password)), password, url.QueryEscape(password))
	}
}

func (s *secrets) addURL(u *url.URL) {
	password, _ := u.User.Password()
	s.addLogin(u.User.Username(), password)
	// Forges take a token as the user name too; a short name is a person's, and may be part of the path.
	if user := u.User.Username(); isHTTP(u) && len(user) >= 20 {
		*s = append(*s, user)
	}
	if u.RawQuery != "" {
		*s = append(*s, u.RawQuery)
	}
}

// hide returns err as one bounded, printable line without secrets, that begins with the action and its URL.
func (s *secrets) hide(action, rawURL string, err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	slices.SortFunc(*s, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range *s {
		text = strings.ReplaceAll(text, secret, "***")
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len(text) > longestMessage {
		text = strings.ToValidUTF8(text[:longestMessage], "") + "..."
	}
	return &filteredError{text: action + " " + Redact(rawURL) + ": " + text, cause: err}
}

// filteredError answers errors.Is for its cause, but does not hand the unfiltered cause out.
type filteredError struct {
	text  string
	cause error
}

func (e *filteredError) Error() string        { return e.text }
func (e *filteredError) Is(target error) bool { return errors.Is(e.cause, target) }
