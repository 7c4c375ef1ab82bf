version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: daybook # or, having no dot, it passes for the standard library
    goimports:
      local-prefixes: [daybook]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling] # an unchecked Close, Flush or Print

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true

    # The "May import" column of the architecture's table. Each room has a rule
    # for its code and one for its tests, which may also use daybook/test.
    # The longest matching prefix wins; cmd and test may import anything.
    depguard:
      rules:
        domain:
          list-mode: lax
          files: ["${config-path}/domain/**", "!$test"]
          allow: [daybook/domain]
          deny: &domain
            - pkg: daybook/
              desc: domain may import no other folder of ours
        domain-tests:
          list-mode: lax
          files: ["${config-path}/domain/**_test.go"]
          allow: [daybook/domain, daybook/test/]
          deny: *domain
        eventstore:
          list-mode: lax
          files: ["${config-path}/eventstore/**", "!$test"]
          allow: [daybook/eventstore]
          deny: &eventstore
            - pkg: daybook/
              desc: eventstore may import no other folder of ours
        eventstore-tests:
          list-mode: lax
          files: ["${config-path}/eventstore/**_test.go"]
          allow: [daybook/eventstore, daybook/test/]
          deny: *eventstore
        commands:
          list-mode: lax
          files: ["${config-path}/commands/**", "!$test"]
          allow: [daybook/commands, daybook/domain, daybook/eventstore]
          deny: &commands
            - pkg: daybook/
              desc: commands may import only domain and eventstore
        commands-tests:
          list-mode: lax
          files: ["${config-path}/commands/**_test.go"]
          allow: [daybook/commands, daybook/domain, daybook/eventstore, daybook/test/]
          deny: *commands
        projections:
          list-mode: lax
          files: ["${config-path}/projections/**", "!$test"]
          allow: [daybook/projections, daybook/domain, daybook/eventstore]
          deny: &projections
            - pkg: daybook/
              desc: projections may import only domain and eventstore
        projections-tests:
          list-mode: lax
          files: ["${config-path}/projections/**_test.go"]
          allow: [daybook/projections, daybook/domain, daybook/eventstore, daybook/test/]
          deny: *projections
        queries:
          list-mode: lax
          files: ["${config-path}/queries/**", "!$test"]
          allow: [daybook/queries, daybook/domain, daybook/eventstore, daybook/projections]
          deny: &queries
            - pkg: daybook/
              desc: queries may import only domain, eventstore and projections
        queries-tests:
          list-mode: lax
          files: ["${config-path}/queries/**_test.go"]
          allow: [daybook/queries, daybook/domain, daybook/eventstore, daybook/projections, daybook/test/]
          deny: *queries
