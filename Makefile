export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS := -s -w -X main.version=$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
SHA256 := $(shell command -v sha256sum || echo shasum -a 256)

.PHONY: build demo test kills conformance lint docs fuzz bench dist clean

build:
	go build -ldflags '$(LDFLAGS)' -o bin/rbacledger ./cmd/rbacledger

demo: build
	bin/rbacledger demo --dir demo

# Tests that need another program skip without it. RBACLEDGER_REQUIRE_TOOLS=1 makes them fail instead.
test:
	go test -timeout 20m ./...

# Kills a run at KILLS seeded moments, and holds what the next run leaves against a clean one. make test does 12.
KILLS ?= 1000
kills:
	RBACLEDGER_KILLS=$(KILLS) go test -count 1 -timeout 0 -v -run '^TestKills$$' ./pipeline/internal/testkit/nights

# Holds who-can and install_access against the real programs. Needs helm, kustomize, etcd, kube-apiserver and kube-controller-manager on PATH.
conformance:
	go test -count 1 -tags conformance ./pipeline/internal/testkit/conformance/

lint:
	go vet -tags conformance ./...
	golangci-lint run --build-tags conformance ./...

# Rewrites the generated pages under docs/ and the golden files.
docs:
	go test ./schema -run Golden -update
	go test ./cmd/rbacledger ./queries ./pipeline/internal/config ./pipeline/internal/analysis/risk -run 'Golden|Reference|Docs|Manual' -update

FUZZTIME ?= 2m
fuzz:
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package || exit 1; \
		done; \
	done

# make bench REPOS='path/one path/two' measures those; without REPOS, a generated fleet. BENCHFLAGS=-h lists the flags.
bench: build
	go run ./cmd/rbacledger/internal/bench -binary bin/rbacledger $(BENCHFLAGS) $(REPOS)

dist:
	rm -rf dist && mkdir dist
	@for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		name=rbacledger-$(VERSION)-$$os-$$arch$$([ $$os != windows ] || echo .exe); \
		echo dist/$$name; \
		GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '$(LDFLAGS)' -o dist/$$name ./cmd/rbacledger || exit 1; \
	done
	cd dist && $(SHA256) rbacledger-* > SHA256SUMS

clean:
	rm -rf bin dist demo
