# Build the image from the Dockerfile beside this file, push it, and name it below. Then:
#   kubectl create secret generic rbacledger --from-env-file=secrets.env   # tokens and the webhook's URL, if any
#   kubectl apply -f cronjob.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: rbacledger
data:
  rbacledger.yaml: |
    components:
      - name: kserve
        repo: https://github.com/kserve/kserve
---
# The database and the mirrors. Choose block storage: SQLite is not safe on a network filesystem.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rbacledger
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: rbacledger
spec:
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 43200
  jobTemplate:
    spec:
      backoffLimit: 0 # a run retries its own fetches, and the next one continues where it stopped
      activeDeadlineSeconds: 10800
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false # it reads repositories, never the cluster
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: rbacledger
              image: registry.example.com/rbacledger:latest
              args: [run, --config, /etc/rbacledger/rbacledger.yaml, --db, /data/rbacledger.db]
              env:
                - name: XDG_CACHE_HOME
                  value: /data/cache
              envFrom:
                - secretRef:
                    name: rbacledger
                    optional: true
              resources:
                requests:
                  cpu: 500m
                  memory: 512Mi
                limits:
                  memory: 2Gi
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: config
                  mountPath: /etc/rbacledger
                  readOnly: true
                - name: data
                  mountPath: /data
                - name: tmp
                  mountPath: /tmp
          volumes:
            - name: config
              configMap:
                name: rbacledger
            - name: data
              persistentVolumeClaim:
                claimName: rbacledger
            - name: tmp
              emptyDir: {}
