package scheduler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"
)

const secretPath = "/hooks/very_secret"

func receiver(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL + secretPath
}

// inMemory answers without a socket, which would stop the clock of a synctest bubble.
type inMemory http.HandlerFunc

func (handle inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	handle(recorder, r)
	return recorder.Result(), nil
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	text := fmt.Sprint(err)
	if (err == nil) != (want == "") || !strings.Contains(text, want) || strings.Contains(text, "secret") || strings.Contains(text, "127.0.0.1") {
		t.Errorf("error %v, want %q and no part of the URL", err, want)
	}
}

func TestWebhookRetries(t *testing.T) {
	// An answer is "status|Retry-After|body".
	for name, c := range map[string]struct {
		answers      []string
		pauses, want string
	}{
		"delivered":       {[]string{"204||"}, "[]", ""},
		"recovers":        {[]string{"500||", "503||", "200||ok"}, "[1s 2s]", ""},
		"gives up":        {[]string{"500||", "500||", "502||" + secretPath}, "[1s 2s]", "HTTP 502 Bad Gateway (3 attempts)"},
		"waits seconds":   {[]string{"429|30|", "200||"}, "[30s]", ""},
		"waits for date":  {[]string{"503|Sat, 10 Jan 2026 12:00:45 GMT|", "200||"}, "[45s]", ""},
		"will not wait":   {[]string{"429|3600|"}, "[]", "asks to wait 1h"},
		"refused":         {[]string{"404||channel_not_found"}, "[]", "HTTP 404 Not Found: channel_not_found"},
		"quotes the path": {[]string{"400||very_secret"}, "[]", "HTTP 400"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Until(at(t, "2026-01-10T12:00Z")))
				var pauses []time.Duration
				calls, last := 0, time.Now()
				hook := Webhook{Retries: 2, URL: "http://127.0.0.1" + secretPath}
				hook.transport = inMemory(func(w http.ResponseWriter, r *http.Request) {
					if body, _ := io.ReadAll(r.Body); string(body) != `["news"]` || r.Header.Get("Content-Type") != "application/json" {
						t.Errorf("got %s with %v", body, r.Header)
					}
					if calls > 0 {
						pauses = append(pauses, time.Since(last))
					}
					calls, last = calls+1, time.Now()
					answer := strings.Split(c.answers[min(calls, len(c.answers))-1], "|")
					status, _ := strconv.Atoi(answer[0])
					w.Header().Set("Retry-After", answer[1])
					w.WriteHeader(status)
					fmt.Fprint(w, answer[2])
				})
				checkError(t, hook.PostJSON(t.Context(), []string{"news"}), c.want)
				if calls != len(c.answers) || fmt.Sprint(pauses) != c.pauses || time.Since(last) > 0 {
					t.Errorf("%d calls with pauses %v, and %s after the last", calls, pauses, time.Since(last))
				}
			})
		})
	}
}

func TestWebhookRedirects(t *testing.T) {
	other := receiver(t, func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") })
	for _, c := range []struct {
		status   int
		to, want string
	}{{307, other, "HTTP 307"}, {302, "/moved", "HTTP 302"}, {307, secretPath, "HTTP 307"}, {308, "/moved", ""}} {
		hook := Webhook{URL: receiver(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == secretPath {
				http.Redirect(w, r, c.to, c.status)
			}
		})}
		checkError(t, hook.PostJSON(t.Context(), 1), c.want)
	}
}

func TestWebhookNetworkFailures(t *testing.T) {
	stalling := receiver(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})
	checkError(t, Webhook{URL: stalling, Timeout: 20 * time.Millisecond, Retries: 1}.PostJSON(t.Context(), 1),
		"timed out after 20ms (2 attempts)")

	ctx, cancel := context.WithCancel(t.Context())
	interrupting := receiver(t, func(w http.ResponseWriter, _ *http.Request) { cancel(); w.WriteHeader(http.StatusBadGateway) })
	if err := (Webhook{URL: interrupting, Retries: 9}).PostJSON(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}

	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for address, want := range map[string]string{
		untrusted.URL + secretPath: "not trusted",
		receiver(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }): "without a valid answer",
		"http://127.0.0.1:port" + secretPath:                                                  "not an https or http URL",
		secretPath:                                                                            "not an https or http URL",
	} {
		checkError(t, Webhook{URL: address}.PostJSON(t.Context(), 1), want)
	}
}

func TestWebhookIsSafeToLog(t *testing.T) {
	hook := Webhook{URL: "http://127.0.0.1" + secretPath}
	var out strings.Builder
	slog.New(slog.NewJSONHandler(&out, nil)).Info("sending", "to", hook)
	fmt.Fprintf(&out, "%v %+v", hook, &hook)
	if strings.Contains(out.String(), "secret") {
		t.Error(out.String())
	}
}

func TestSlackMessageIsPlainText(t *testing.T) {
	bodies := make(chan []byte, 1)
	hook := Webhook{URL: receiver(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
	})}
	if err := hook.PostSlack(t.Context(), "<!here>", []string{"*.* & <@U1>", "", "a\nb"}); err != nil {
		t.Fatal(err)
	}
	want := `{"text":"&lt;!here&gt;","mrkdwn":false,"blocks":[` +
		`{"type":"header","text":{"type":"plain_text","text":"&lt;!here&gt;","emoji":false}},` +
		`{"type":"section","text":{"type":"plain_text","text":"*.* &amp; &lt;@U1&gt;\n\na b","emoji":false}}]}`
	if got := <-bodies; !json.Valid(got) || strings.ReplaceAll(string(got), `\u0026`, "&") != want {
		t.Errorf("got %s", got)
	}
}

func TestSlackMessageSaysWhatWasCut(t *testing.T) {
	lines := []string{strings.Repeat("é", 5000)}
	for range 2000 {
		lines = append(lines, "<role> gains secrets")
	}
	message := newSlackMessage(strings.Repeat("&", 200), lines)
	var all string
	for _, block := range message.Blocks {
		if text := block.Text.Text; text == "" || len(text) > 3000 || !utf8.ValidString(text) {
			t.Errorf("a block of %d bytes", len(text))
		}
		all += block.Text.Text
	}
	if want := strings.Repeat("&amp;", 22) + " [178 characters cut]"; message.Blocks[0].Text.Text != want || len(want) > 150 {
		t.Errorf("header %q", message.Blocks[0].Text.Text)
	}
	for _, want := range []string{
		fmt.Sprintf("[%d characters cut]", 5000-strings.Count(all, "é")),
		fmt.Sprintf("limits: %d]", 2000-strings.Count(all, "gains secrets")),
	} {
		if !strings.Contains(all, want) {
			t.Errorf("no %q in the message", want)
		}
	}
	if empty := newSlackMessage(" ", []string{""}); len(empty.Blocks) != 1 {
		t.Errorf("without content: %+v", empty)
	}
}
