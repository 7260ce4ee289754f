package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var testJob = Job[[]string, string]{Name: "test", Run: func(args []string) (string, error) {
	SetStep(args[0])
	return act(args)
}}

var computed int

// firstSeen breaks the rule of Remember, and so shows what was computed.
var firstSeen = Remember(func(text string) string {
	computed++
	return fmt.Sprint(text, computed)
})

var inflated = Remember(func(text string) string { return strings.Repeat(text, 1<<13) })

func TestMain(m *testing.M) {
	ServeIfChild(testJob)
	defer Shutdown()
	m.Run()
}

func act(args []string) (string, error) {
	switch args[0] {
	case "echo":
		fmt.Println("noise")
		return args[1], nil
	case "pid":
		return fmt.Sprint(os.Getpid()), nil
	case "remember":
		return firstSeen(args[1]), nil
	case "inflate":
		for i := range 20_000 {
			inflated(fmt.Sprint(i))
		}
		return "", nil
	case "churn":
		// More is live than the collector aims at, so it runs all the time.
		held := make([]*[64]string, 40_000)
		for i := 0; ; i++ {
			held[i%len(held)] = new([64]string)
		}
	case "environment":
		return strings.Join(os.Environ(), " "), nil
	case "panic":
		return args[9], nil
	case "recurse":
		out, err := act(args)
		return out + ".", err
	case "loop":
		for {
			runtime.Gosched()
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "grow":
		for {
			args = append(args, strings.Repeat("x", 1<<20))
		}
	case "flood":
		return strings.Repeat("x", 2<<20), nil
	case "get":
		response, err := http.Get(args[1])
		if err != nil {
			return "", err
		}
		return "", response.Body.Close()
	case "dial":
		_, err := net.Dial("tcp", args[1])
		return "", err
	case "read":
		_, err := os.ReadFile(args[1])
		return "", err
	}
	return "", errors.New("no such act")
}

func call(t *testing.T, args ...string) string {
	t.Helper()
	out, err := testJob.Call(t.Context(), args)
	if err != nil {
		t.Error(err)
	}
	return out
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if got := call(t, "echo", fmt.Sprint(i)); got != fmt.Sprint(i) {
				t.Errorf("call %d got %q", i, got)
			}
		})
	}
	group.Wait()
}

func TestWorkersBoundTheChildren(t *testing.T) {
	Shutdown()
	ctx := WithWorkers(t.Context(), 1)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := testJob.Call(ctx, []string{"pid"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if len(workers.idle) != 1 {
		t.Errorf("one worker started %d children", len(workers.idle))
	}
}

func TestChildRemembersWhatItStillUses(t *testing.T) {
	Shutdown()
	got := []string{call(t, "remember", "a"), call(t, "remember", "a "), call(t, "remember", "a")}
	for range 2 * jobsPerAge {
		call(t, "remember", "a")
	}
	got = append(got, call(t, "remember", "a"), call(t, "remember", "a "))
	if want := "a1,a 2,a1,a1,a 3"; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	if first, second := firstSeen("a"), firstSeen("a"); first == second {
		t.Error("the parent remembers")
	}
}

func TestWhatIsRememberedStaysWithinTheMemory(t *testing.T) { call(t, "inflate") }

func TestChildIsKeptUntilShutdown(t *testing.T) {
	first := call(t, "pid")
	if _, err := testJob.Call(t.Context(), []string{"unknown"}); err == nil {
		t.Error("the job's error was lost")
	}
	if second := call(t, "pid"); second != first || first == fmt.Sprint(os.Getpid()) {
		t.Errorf("processes %s and %s, want one child", first, second)
	}
	Shutdown()
	if call(t, "pid") == first {
		t.Error("the child outlived Shutdown")
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		limits Limits
		want   FailureKind
	}{
		"unknown": {Limits{}, Refused},
		"churn":   {Limits{CPU: 300 * time.Millisecond, Wall: time.Minute, Memory: 160 << 20}, OverCPU},
		"panic":   {Limits{}, Crashed},
		"recurse": {Limits{}, Crashed},
		"loop":    {Limits{CPU: 50 * time.Millisecond}, OverCPU},
		"sleep":   {Limits{Wall: 50 * time.Millisecond}, Stalled},
		"grow":    {Limits{Memory: 64 << 20}, OverMemory},
		"flood":   {Limits{Output: 1 << 20}, OverOutput},
	} {
		_, err := testJob.Call(WithLimits(t.Context(), c.limits), []string{name})
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Kind != c.want || failure.Step != name {
			t.Errorf("%s: got %v, want a failure of kind %d in that step", name, err, c.want)
		}
		if call(t, "echo", "next") != "next" {
			t.Errorf("%s spoilt the next call", name)
		}
	}
}

func TestPlainErrors(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := testJob.Call(ctx, []string{"sleep"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("cancelled call: %v", err)
	}
	_, err := Job[int, int]{Name: "unserved"}.Call(t.Context(), 1)
	if _, isFailure := errors.AsType[*Failure](err); err == nil || isFailure {
		t.Errorf("unserved job: %v", err)
	}
	call(t, "pid")
	if err := workers.idle[len(workers.idle)-1].cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_, err = testJob.Call(t.Context(), []string{"sleep"})
	if _, isFailure := errors.AsType[*Failure](err); err == nil || isFailure {
		t.Errorf("child killed from outside: %v", err)
	}
}

func TestASignalThatReachesTheChildFirstIsACancellation(t *testing.T) {
	w, err := startWorker()
	if err != nil {
		t.Fatal(err)
	}
	if err := w.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err = w.call(ctx, request{testJob.Name, limitsOf(ctx)}, []string{"sleep"}, new(string))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestIsolation(t *testing.T) {
	if got := call(t, "environment"); got != "" {
		t.Errorf("the child's environment is %q", got)
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	attempts := [][]string{{"get", server.URL}}
	if runtime.GOOS == "linux" {
		file := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		attempts = append(attempts, []string{"dial", server.Listener.Addr().String()}, []string{"read", file})
	}
	for _, attempt := range attempts {
		_, err := testJob.Call(t.Context(), attempt)
		if failure, ok := errors.AsType[*Failure](err); !ok || failure.Kind != Refused {
			t.Errorf("%v: got %v, want a refusal", attempt, err)
		}
	}
}
