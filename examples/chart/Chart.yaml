apiVersion: v2
name: greeter
description: A web server with one page, and a hook that checks it
version: 0.1.0
appVersion: "1.28"
