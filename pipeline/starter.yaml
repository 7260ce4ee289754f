# rbacledger reads the RBAC of every release of these components. Run `rbacledger sync`, then `rbacledger report overview`.
# A name and a repo are all that a component needs. Relative paths start from this file's folder.
components:
  - name: kserve
    repo: https://github.com/kserve/kserve # or a local repository, bare or not, which is read in place
    # tags: '^v'                           # a regular expression; other tags are ignored
    # branches: [master]                   # unreleased heads, compared with the latest release
    # include: ['hack/deploy/**']          # shipped, whatever the path suggests
    # exclude: ['config/overlays/kubeflow/**']

  - name: codeflare-operator
    repo: https://github.com/project-codeflare/codeflare-operator

  - name: karmada
    repo: https://github.com/karmada-io/karmada

  # A repository of packaged charts needs no tags. The URL of a Helm repository works too.
  - name: stackbooster
    repo: https://github.com/stackbooster/helm
    # profiles:                            # Helm values to render beside the defaults
    #   - name: readonly
    #     values: {agentMode: readonly}

# Findings that are known. They stay in the reports and no longer fail a gate.
# accept:
#   - rule: secrets-list
#     component: kserve
#     subject: kserve-localmodelnode-agent
#     reason: We do not install the model cache.
#     expires: 2030-12-31

# What `rbacledger run` does after its sync and digest.
# notify:
#   url_env: WEBHOOK_URL                   # the variable that holds the webhook's secret URL
#   format: slack                          # or json
# publish:
#   site: public/site
#   database: public/rbacledger.db         # a compact copy that opens in a read-only folder
#   diffs: {dir: public/diffs}             # each new release's diff, as COMPONENT/TAG.md
#   reports:
#     - {name: overview, file: public/overview.md}
#   pages:
#     - file: public/pages/{component}.md

# When `rbacledger schedule` runs it.
# schedule: "17 3 * * *"
# timezone: Europe/Berlin                  # default: UTC
