# A recipe is a tool that is data. Only "prompt" is required.
params:
  limit: 5

prompt: {file: prompt.md}

# The reply is read as JSON, and must fit.
schema:
  type: object
  required: [keywords]
  additionalProperties: false
  properties:
    keywords: {type: array, items: {type: string}}
check:
  - {value: "{{reply.keywords}}", min: 1, max: "{{args.limit ?? params.limit}}"}

# The model is told what failed, and asked again.
retries: 1
