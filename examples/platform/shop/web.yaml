apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: "{{davit:var.replicas:number}}"
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: nginx:1.28-alpine
          envFrom:
            - configMapRef: { name: settings }
          env:
            - name: CACHE
              value: "{{davit:cache.address}}:11211"
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - port: 80
