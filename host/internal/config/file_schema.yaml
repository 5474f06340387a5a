# The JSON Schema of airlock.yaml, which FileSchema turns into JSON. Draft 7 is the one
# that all editors know. A list of one word in capitals is filled in there.
$schema: http://json-schema.org/draft-07/schema#
title: airlock.yaml
description: An Airlock project. Paths are relative to this file.

# What the definitions below are made of. These are left out of the JSON.
parts:
  - &section {type: [object, "null"], additionalProperties: false}
  - &switchable {type: [object, boolean, string, "null"], pattern: &onOff "^(yes|no|on|off)$", additionalProperties: false}
  - &named {type: [object, "null"]}
  - &name {type: string, minLength: 1}
  - &names {type: [array, string, "null"], items: {type: string}}
  - &scalar {type: [string, number, boolean, "null"]}
  - &args {type: [array, string, "null"], items: *scalar}
  - &values {type: [object, "null"], additionalProperties: *scalar}
  - &bool {type: [boolean, string], pattern: *onOff}
  - &count {type: [integer, string], minimum: 0, pattern: '^\d[\d_.]*([eE]\+?\d+)?$'}
  - &positive {<<: *count, minimum: 1}
  - &fraction {type: number, minimum: 0, maximum: 1}
  - &share {type: number, exclusiveMinimum: 0, maximum: 1}
  - &dollars {type: [number, string], minimum: 0, maximum: 1000000, pattern: '^\$?[\d_.]+$'}
  - &duration {type: [string, integer], minimum: 0, maximum: 0, pattern: '^(0|([\d.]+ *(ns|us|µs|ms|s|m|h) *)+)$'}
  - &size {type: [string, number], minimum: 1, pattern: '^[\d_.]+([eE]\+?\d+)? *([bB]|[kKmMgG]([bB]|[iI][bB]?))?$'}
  - &schedule {type: [string, boolean], examples: ["0 3 * * 1", "@daily", "@every 6h", false]}
  - &globs {<<: *names, type: [array, string, boolean, "null"]}
  - &jsonSchema {type: [object, string, "null"]}
  - &whereabouts
    type: object
    additionalProperties: false
    minProperties: 1
    maxProperties: 1
    properties:
      env: {<<: *name, description: The environment variable that holds it.}
      file: {<<: *name, description: The file that holds it.}
  - &placement
    engine: {enum: [wazero, wasmtime], default: wazero, description: What runs it. Wasmtime is faster at heavy compute and needs airlock-wasmtime.}
    isolation: {enum: [inline, process], description: "Whether it runs in the airlock process or in a worker. The default is inline for your own code, and process for any other."}
    snapshot: {<<: *bool, default: false, description: "Start each call from the snapshot even if the initialiser drew random numbers or read the date, which all calls then share."}
  - &rubric
    input_schema: {<<: *jsonSchema, description: "A JSON Schema for the arguments, with type: object. Write it inline, or give its path."}
    output_schema: {<<: *jsonSchema, description: "A JSON Schema for the result. Write it inline, or give its path."}
    scorers:
      description: What scores each output. A case's score is their weighted mean.
      anyOf: [{$ref: "#/definitions/scorer"}, {type: [array, "null"], items: {$ref: "#/definitions/scorer"}}]
    critics:
      description: What says which parts of an output are missing or wrong.
      anyOf: [{$ref: "#/definitions/critic"}, {type: [array, "null"], items: {$ref: "#/definitions/critic"}}]
    uncertain:
      <<: *section
      description: The scores for which the next tier of scorers runs.
      properties:
        above: {<<: *fraction, default: 0, description: A score must be over this.}
        below: {<<: *fraction, default: 1, description: A score must be under this.}
    min_confidence: {<<: *fraction, default: 0.75, description: The finding of a critic that is less sure is queued for a person.}
  - &limits
    timeout: {<<: *duration, default: 10s, description: "Wall-clock time. With a model granted, the default is 5m."}
    memory: {<<: *size, default: 256MiB, description: "The plugin's memory, from 64KiB to just under 4GiB."}
    output: {<<: *size, default: 4MiB, description: The largest result.}
    fuel: {<<: *positive, description: About one unit an instruction. There is no cap by default.}
    requests: {<<: *positive, default: 100, description: "HTTP requests, model requests and tool calls, together."}
    response: {<<: *size, default: 8MiB, description: "The largest HTTP body, or reply of a model or tool."}
    write: {<<: *size, default: 64MiB, description: Bytes written to files.}
    files: {<<: *positive, default: 1000, description: Files and folders made.}
    state: {<<: *size, default: 1MiB, description: All the keys and values of its state.}
  - &judge
    <<: *placement
    name: {<<: *name, description: "Its name in results, which is unique in this list. The default is the built-in's, or the file's."}
    export: {<<: *name, description: "The wasm export to call, if that is not the usual one."}
    config: {<<: *named, description: "Its settings, which it gets as JSON."}
    args: {<<: *args, description: A WASI command's arguments.}
    allow: {$ref: "#/definitions/allow", description: What it may touch. It inherits nothing from the tool.}
    limits: {<<: *section, properties: *limits, description: The most that each of its calls may use. It inherits nothing from the tool.}
  - &judging
    <<: *judge
    use: {<<: *name, examples: [SCORERS], description: "A built-in scorer's name, a path, or an oci:// reference."}
    path: {<<: *name, description: "Judge only this part, such as items[0].name."}
    negate: {<<: *bool, default: false, description: Take 1 less the score.}
    dry_run: {<<: *bool, description: "With false, its own POST requests and writes are carried out. The default is true, but for validator."}
  - &window
    calls: {<<: *count, default: 200, description: "The calls that it must see. If only window is given, this is 0. With 0 and no window, the stage is skipped."}
    window: {<<: *duration, default: 1h, description: "The time that must pass. If only calls is given, this is 0."}

<<: *section
properties:
  tools:
    <<: *named
    description: "The tools, by the names that MCP clients call."
    propertyNames: {pattern: "^[A-Za-z0-9_.-]{1,128}$"}
    additionalProperties: {$ref: "#/definitions/tool"}
  rubrics:
    <<: *named
    description: "Ways to judge outputs that were made elsewhere, by name, for airlock score --rubric."
    additionalProperties:
      <<: *section
      properties:
        <<: *rubric
        score_threshold: {<<: *fraction, default: 0, description: The least mean score that passes.}
  models:
    <<: *named
    description: "Language models, by the names under which plugins are granted them."
    additionalProperties: {$ref: "#/definitions/model"}
  budget: {$ref: "#/definitions/spend", description: What one run may spend on models.}
  trusted_keys: {<<: *names, description: "Public keys, or their files. A package or prebuilt module must then be signed by one of them."}
  sandbox:
    <<: *section
    description: What holds for all plugins.
    properties:
      strict: {<<: *bool, default: false, description: "Refuse to use a worker that lacks a wall, rather than warn."}
      memory: {<<: *size, default: 4GiB, description: The memory limits of all live calls in flight may add up to this.}
      proxy: {<<: *name, description: "An http, https or socks5 URL that all plugins' HTTP goes through."}
      ca_file: {<<: *name, description: A file of PEM certificates to trust beside the system's.}
  mcpServers:
    type: [object, string, "null"]
    description: "Existing MCP servers to stand in front of, by name; or the path of a client's JSON file that has them."
    additionalProperties: {$ref: "#/definitions/upstream"}
  server: {$ref: "#/definitions/server", description: What only airlock serve obeys.}
  ranking:
    <<: *section
    description: How airlock status ranks the tools that do worst.
    properties:
      min_calls: {<<: *positive, maximum: 10000, default: 200, description: The scored calls that a tool needs to be ranked.}
  notify:
    description: Webhooks that are told of events.
    anyOf: [{$ref: "#/definitions/hook"}, {type: [array, "null"], maxItems: 32, items: {$ref: "#/definitions/hook"}}]
  git:
    <<: *switchable
    description: Make each promotion and rollback a git commit of the source.
    properties:
      repo: {<<: *name, default: ., description: A repository's folder on this machine. Airlock never pushes.}
      branch: {<<: *name, default: airlock, description: The branch that gets the commits.}

definitions:
  tool:
    <<: *section
    properties:
      <<: [*rubric, *placement]
      source: {<<: *name, description: "Its file or folder: Go, TypeScript, JavaScript, wasm or a recipe; or a manifest, package or oci:// reference. It goes live on first use, and after that only through airlock propose."}
      upstream: {<<: *name, description: The entry of mcpServers whose tool is the first live version.}
      tool: {<<: *name, description: "Which tool of the upstream or of a hyper-mcp plugin, if its name is another."}
      description: {<<: *scalar, description: What MCP clients are told of it.}
      export: {<<: *name, default: invoke, description: The wasm export to call.}
      args: {<<: *args, description: A WASI command's arguments.}
      config: {<<: *values, description: Text values that the tool can read.}
      allow: {$ref: "#/definitions/allow", description: What it may touch. Nothing is granted by default.}
      limits:
        <<: *section
        description: The most that each call may use.
        properties:
          <<: *limits
          output_tokens: {<<: *count, type: [integer, string, "null"], description: The size of a served result in tokens. There is no cap by default.}
      corpus: {<<: *name, description: The path of the cases that it is judged on. They need a scorer.}
      unrecorded: {enum: [refuse, read], description: "What becomes of a request for which a case has no recording. The default is refuse if the corpus has recordings, and else read; shadow lets reads through only if this says read."}
      promote: {$ref: "#/definitions/promote", description: What a candidate must do to go live.}
      read_only: {<<: *bool, default: false, description: Your word that a call changes nothing. Only then is an upstream's tool run outside a served call.}
      confirm: {<<: *bool, default: false, description: Each served call waits for a person.}
      record: {<<: *bool, default: true, description: "With false, its calls are counted but not recorded."}
      budget: {$ref: "#/definitions/quota", description: What all callers together may use of it.}
      guards:
        description: Scorers that block or flag a served result.
        anyOf: [{$ref: "#/definitions/guard"}, {type: [array, "null"], items: {$ref: "#/definitions/guard"}}]
      critique:
        <<: *section
        description: How its critics run on live calls. Without this they do not.
        properties:
          sample: {<<: *fraction, description: "The share of calls that they see: 0.05 by default, or 1 if inline."}
          inline: {<<: *bool, default: false, description: The answer waits for them.}
          correct: {<<: *fraction, description: The least confidence at which a correction replaces the result. It needs inline.}
          budget: {$ref: "#/definitions/quota", description: What critics that are not inline may use.}
      watch: {$ref: "#/definitions/watch", description: When the live version is scored and rolled back; or false.}
      improve: {$ref: "#/definitions/improve", description: How airlock improve looks for a better version.}
      ratings:
        <<: *switchable
        description: How people rate samples of its outputs; or false.
        properties:
          sample: {<<: *positive, maximum: 1000, default: 20, description: How many outputs wait for a person after each draw.}
          schedule: {<<: *schedule, default: 0 9 * * 1, description: "When a sample is drawn, as a cron expression."}
          weight: {<<: *fraction, default: 0.3, description: The share that ratings have in its health.}

  allow:
    <<: *section
    properties:
      http: {<<: *names, description: "Hosts, such as api.example.com, or rules, such as GET https://*.example.org/v1/*."}
      secrets:
        description: Headers that the host adds to requests. The plugin never sees their values.
        anyOf: [{$ref: "#/definitions/secret"}, {type: [array, "null"], items: {$ref: "#/definitions/secret"}}]
      read: &mounts
        <<: *named
        description: "Folders that it may read, each as /path/that/it/sees: folder/of/the/host."
        propertyNames: {pattern: ^/}
        additionalProperties: *name
      write: {<<: *mounts, description: "Folders that it may read and write, each as /path/that/it/sees: folder/of/the/host."}
      state: {<<: *bool, default: false, description: It may keep keys and values between calls.}
      models: {<<: *names, description: The entries of models that it may ask.}
      tools: {<<: *names, description: The other tools that it may call.}

  secret:
    <<: *section
    required: [host]
    properties:
      host: {<<: *name, description: The host whose requests get it. A rule under http must allow that host.}
      header: {<<: *name, default: Authorization, description: The header that carries it.}
      prefix: {type: string, description: "What goes before the value, such as Bearer."}
      env: {<<: *name, description: The environment variable that holds the value.}
      file: {<<: *name, description: The file that holds the value.}

  scorer:
    anyOf:
      - {<<: *name, examples: [SCORERS]}
      - type: object
        additionalProperties: false
        required: [use]
        properties:
          <<: *judging
          weight: {type: number, minimum: 0, maximum: 1000000, default: 1, description: Its weight in a case's score.}
          step: {<<: *name, description: Score this step of the trace in place of the output.}
          veto: {<<: *bool, default: false, description: "If it fails, the case scores 0."}
          tier: {<<: *positive, maximum: 9, default: 1, description: A later tier runs only for the cases left uncertain.}
          label_free: {<<: *bool, description: "It can judge a call that has no label, so shadow and the watch run it on live traffic."}

  guard:
    anyOf:
      - {<<: *name, examples: [SCORERS]}
      - type: object
        additionalProperties: false
        required: [use]
        properties:
          <<: *judging
          min_score: {<<: *fraction, description: The least score that passes. By default the scorer decides.}
          action: {enum: [block, flag], default: block, description: What becomes of a result that does not pass.}
          covers: {enum: [result, all], description: "Whether it reads only the result, or also errors and any other text for the client."}

  critic:
    anyOf:
      - {<<: *name, examples: [CRITICS]}
      - type: object
        additionalProperties: false
        required: [use]
        properties:
          <<: *judge
          use: {<<: *name, examples: [CRITICS], description: "A built-in critic's name, a path, or an oci:// reference."}

  promote:
    <<: *section
    properties:
      score_threshold: {<<: *fraction, default: 0, description: The least mean score on the hidden cases.}
      approval: {enum: [always, architectural], default: always, description: "Which candidates wait for a person. With architectural, routine rewrites do not."}
      max_cost: {type: number, minimum: 0, maximum: 1000000, default: 2, description: A rewrite that cost more dollars than this to find needs a person.}
      shadow:
        type: object
        additionalProperties: false
        minProperties: 1
        description: "How a candidate is tried on copies of live calls. {calls: 0} skips that."
        properties:
          <<: *window
          sample: {<<: *share, default: 1, description: The share of live calls that are repeated.}
          max_disagreement: {<<: *fraction, default: 0.2, description: The share of comparable calls that may disagree before a person must look.}
          max_incomparable: {<<: *fraction, default: 0.2, description: The share of calls that may be incomparable before a person must look.}
          ignore: {<<: *names, description: "Fields that are not compared, such as meta.id or items[*].id."}
          budget: {$ref: "#/definitions/spend", description: What models may take for one candidate. The default is the project's budget.}
      canary:
        type: object
        additionalProperties: false
        minProperties: 1
        description: Have a candidate answer a share of real calls before it is live.
        properties:
          <<: *window
          share: {<<: *share, maximum: 0.5, default: 0.1, description: The share of calls that it answers.}

  watch:
    <<: *switchable
    properties:
      schedule: {<<: *schedule, default: 0 */6 * * *, description: "When a cycle runs, as a cron expression."}
      cycles: {<<: *positive, maximum: 100, default: 3, description: This many cycles in a row under score_threshold call for a rollback.}
      burst:
        <<: *switchable
        description: The failed calls after a promotion that call for a rollback; or false.
        properties:
          errors: {<<: *positive, default: 5, description: At least this many calls failed.}
          share: {<<: *share, default: 0.2, description: They are at least this share of the calls.}
          window: {<<: *duration, default: 5m, description: The time over which they are counted.}
          within: {<<: *duration, default: 1h, description: For how long after a promotion the rule holds.}
      restore: {<<: *names, items: {enum: [state, folders]}, description: "What a rollback puts back besides the version: state, folders or both."}

  improve:
    <<: *section
    properties:
      model: {<<: *name, description: The entry of models that writes the rewrites. The default is the only one.}
      command: {<<: *args, description: "A coding agent and its arguments, in place of a model."}
      env: {<<: *names, description: The names of the variables that the command gets.}
      read: {<<: *names, description: Paths that the command may read beside its own folder.}
      write: {<<: *names, description: Paths that the command may write beside its own folder.}
      timeout: {<<: *duration, default: 10m, description: How long the command may take for one rewrite.}
      goal: {enum: [score, speed], default: score, description: "A higher score, or the same outputs for less fuel."}
      rounds: {<<: *positive, maximum: 100000, default: 20, description: A run ends after this many rounds.}
      tokens: {<<: *positive, description: The tokens that a run may use. The default is the project's budget.}
      cost: {<<: *dollars, description: The dollars that a run may cost. The default is the project's budget.}
      time: {<<: *duration, description: A run ends after this long.}
      target: {<<: *share, default: 1, description: A run ends once a version has this dev score.}
      plateau: {<<: *count, maximum: 100000, description: A run ends after this many rounds without a new best.}
      width: {<<: *positive, maximum: 16, default: 1, description: The rewrites that a round asks for at once.}
      repairs: {<<: *count, maximum: 10, default: 2, description: How often a rewrite that does not apply or build goes back.}
      brief_tokens: {<<: *count, minimum: 1000, maximum: 1000000, default: 12000, description: The size of what the proposer is shown.}
      auto: {<<: *bool, default: false, description: The watch starts a run when the tool is under its threshold.}
      cooldown: {<<: *duration, default: 24h, description: How long after a run the watch may start another.}

  model:
    <<: *section
    required: [api, model]
    properties:
      api: {enum: [anthropic, openai], description: The format that the endpoint speaks.}
      url: {<<: *name, description: "The base of its API, such as http://127.0.0.1:11434/v1. The default is the vendor's."}
      model: {<<: *name, description: The name that the endpoint knows it by.}
      key: {<<: *whereabouts, description: Where its key is. This file never holds one.}
      price:
        <<: *section
        description: Dollars for a million tokens. Only a model on this machine may have none.
        required: [input, output]
        properties:
          input: {<<: *dollars, description: For a million tokens that are sent.}
          output: {<<: *dollars, description: For a million tokens that come back.}
      max_tokens: {<<: *positive, default: 4096, description: The longest reply.}
      timeout: {<<: *duration, default: 2m, description: How long a request may take.}
      retries: {<<: *count, maximum: 10, default: 3, description: How often a request that fails for a passing reason is sent again.}
      concurrency: {<<: *positive, maximum: 1000, default: 8, description: The most requests in flight.}

  spend:
    <<: *section
    properties:
      tokens: {<<: *count, default: 5000000, description: "Tokens, input and output."}
      cost: {<<: *dollars, default: 5, description: "Dollars, at each model's price."}

  quota:
    anyOf: [{$ref: "#/definitions/rate"}, {type: array, items: {$ref: "#/definitions/rate"}}]

  rate:
    <<: *section
    properties:
      calls: {<<: *count, description: Calls begun in each interval.}
      tokens: {<<: *count, description: Tokens of models in each interval.}
      cost: {<<: *dollars, description: Dollars for models in each interval.}
      per: {<<: *duration, default: 1h, description: "The interval, in whole seconds."}
      concurrency: {<<: *positive, description: Calls in flight on one server. One more is refused.}

  upstream:
    <<: *section
    properties:
      command: {<<: *name, description: "The program to start. Here and in args, env, cwd, url and headers, ${NAME} is a variable."}
      args: {<<: *args, description: The program's arguments.}
      env: {<<: *values, description: The program's environment variables.}
      envFile: {<<: *name, description: "A file of more variables, as lines of NAME=value."}
      cwd: {<<: *name, description: The folder that the program starts in. The default is the project's.}
      url: {<<: *name, description: "The address of a server that runs already, in place of a command."}
      headers: {<<: *values, description: Headers for each request to that address.}
      type: {<<: *name, examples: [stdio, http, sse], description: "How it is reached: stdio, http or sse."}
      protocol: {<<: *name, description: The version of MCP to speak to it.}
      prefix: {type: [string, "null"], pattern: "^[A-Za-z0-9_.-]{0,64}$", description: What goes before the names of its tools and prompts.}
      tools: {<<: *names, description: "Pass on only these tools: names, or patterns such as read_*."}
      exclude: {<<: *names, description: Never pass on these tools.}
      read_only: {<<: *globs, description: "Your word that these tools change nothing; true for all."}
      confirm: {<<: *globs, description: "Each call of these tools waits for a person; true for all."}
      timeout: {type: [string, number], default: 5m, description: How long a request may take. A number with no unit is passed over.}
      disabled: {<<: *bool, default: false, description: Do not start or reach it.}
      enabled: {<<: *bool, description: The opposite of disabled.}
      includeTools: {<<: *names, description: Another client's word for tools.}
      excludeTools: &exclude {<<: *names, description: Another client's word for exclude.}
      disabledTools: *exclude
      serverUrl: &url {<<: *name, description: Another client's word for url.}
      httpUrl: *url
      transport: &type {<<: *name, description: Another client's word for type.}
      transportType: *type
      sandboxEnabled: {const: false, description: "Airlock does not sandbox an MCP server, so it refuses true."}
      alwaysAllow: &ignored {description: "Another client's key, which means nothing here."}
      auth: *ignored
      autoApprove: *ignored
      description: *ignored
      dev: *ignored
      gallery: *ignored
      icon: *ignored
      name: *ignored
      oauth: *ignored
      source: *ignored
      trust: *ignored
      version: *ignored

  server:
    <<: *section
    properties:
      http:
        <<: *section
        description: How clients may reach it over HTTP.
        properties:
          tls:
            <<: *section
            description: Speak only TLS.
            required: [cert, key]
            properties:
              cert: {<<: *name, description: The PEM file of the certificate.}
              key: {<<: *name, description: The PEM file of its key.}
          hosts: {<<: *names, description: "Further names by which clients reach it, such as mcp.example.com."}
          origins: {<<: *names, description: "The web pages that may call it, such as https://app.example.com."}
      console:
        <<: *switchable
        description: The web console and its API; or false.
        properties:
          url: {<<: *name, description: "Where reviewers reach it, such as https://airlock.example.com. Links point there."}
      budgets:
        <<: *section
        description: What callers and tools may use.
        properties:
          callers: {<<: *named, additionalProperties: {$ref: "#/definitions/quota"}, description: 'A budget for each caller, by name. "*" is each of the others.'}
          tools: {<<: *named, additionalProperties: {$ref: "#/definitions/quota"}, description: A budget for each tool whose name matches a pattern.}
          breaker:
            <<: *switchable
            description: What stops a call that keeps failing; or false.
            properties:
              failures: {<<: *positive, default: 50, description: "Failures in a row with the same caller, tool and arguments."}
              cooldown: {<<: *duration, default: 30s, description: For how long that call is then refused.}
      record:
        <<: *switchable
        description: How served calls are recorded; or false.
        properties:
          retention: {<<: *duration, default: 720h, description: How long a call is kept.}
          max_size: {<<: *size, default: 1GiB, description: The most that all records may take.}
          redact:
            description: What is taken out of a call before it is stored.
            anyOf: [{$ref: "#/definitions/redaction"}, {type: [array, "null"], items: {$ref: "#/definitions/redaction"}}]
          feedback: {<<: *bool, default: true, description: Whether callers can give feedback on a call.}
      confirm:
        <<: *section
        description: How calls wait for a person.
        properties:
          timeout: {<<: *duration, default: 5m, description: How long a call waits.}
          max_waiting: {<<: *positive, maximum: 1000, default: 32, description: "How many may wait, over all servers of the project."}
      audit:
        <<: *switchable
        description: The sweep of all tools for drift; or false.
        properties:
          schedule: {<<: *schedule, default: 0 3 * * 1, description: "When it runs, as a cron expression."}

  redaction:
    anyOf:
      - enum: [REDACTIONS]
      - type: object
        additionalProperties: false
        minProperties: 1
        maxProperties: 1
        properties:
          key: {<<: *name, description: "The value under this key, at any depth."}
          path: {<<: *name, description: "The value at this path, such as user.cards[*].number."}
          pattern: {<<: *name, description: Any text that matches this regular expression.}

  hook:
    type: object
    additionalProperties: false
    required: [url]
    properties:
      url: {<<: *whereabouts, type: [string, object], description: "Its address, or where that is kept."}
      secret: {<<: *whereabouts, description: Where the secret is that signs each message.}
      format: {enum: [webhook, slack], default: webhook, description: The shape of a message.}
      events: {<<: *names, items: {enum: [EVENTS]}, description: What it is told of. The default is all.}
