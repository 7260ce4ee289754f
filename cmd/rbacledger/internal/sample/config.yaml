# The demo's two invented components. Their repositories are the folders beside this file.
components:
  - name: orchard
    repo: orchard

  - name: lantern
    repo: lantern
    profiles: # Helm values to render beside the defaults
      - name: metrics
        values: {metrics: {enabled: true}}
