params:
  queues: [billing, shipping, account, other]

name: sort
system: {file: prompt.md}
prompt: "{{args.text}}"
temperature: 0

schema:
  type: object
  required: [queue, urgent]
  additionalProperties: false
  properties:
    queue: {type: string}
    urgent: {type: boolean}
check:
  - {value: "{{reply.queue}}", in: "{{params.queues}}"}
retries: 1
error: The ticket could not be sorted.
