# Both are the scripted stand-in. For a real model, change these two entries: see README.md.
models:
  small: {api: openai, url: "http://127.0.0.1:8788/v1", model: scripted-sorter}
  strong: {api: openai, url: "http://127.0.0.1:8788/v1", model: scripted-proposer}

tools:
  triage:
    description: Choose the queue for a support ticket, and say whether it is urgent
    source: tools/triage
    input_schema:
      type: object
      required: [text]
      properties:
        text: {type: string}
    output_schema:
      type: object
      required: [queue, urgent]
      properties:
        queue: {enum: [billing, shipping, account, other]}
        urgent: {type: boolean}
    allow: {models: [small]}
    corpus: corpus/tickets.jsonl
    scorers: [fields]
    improve: {model: strong, rounds: 6, target: 1}
    promote:
      approval: architectural # a better prompt goes live by itself
      shadow: {calls: 0}      # since the example has no traffic
