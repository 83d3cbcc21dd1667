version: 1
builder:
  configs:
    - documentation_targets: [CassetteTesting, CassetteXCTest, CassetteKit]
