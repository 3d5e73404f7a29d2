apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-check
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: check
          image: nginx:{{ .Chart.AppVersion }}-alpine
          command: [wget, -q, --spider, "http://{{ .Release.Name }}"]
