resources: [../../base, budget.yaml]
