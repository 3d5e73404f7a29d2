apiVersion: platform.example.com/v1
kind: Backup
metadata:
  name: weekly
spec:
  schedule: "0 4 * * 0"
