package recipe

// Guide is a compact reference of the format, for a model that rewrites a recipe.
const Guide = `A recipe is YAML, with no code. The simplest is one step, whose keys stand at the top:

prompt: "Summarise in one line: {{args.text}}"

A longer one has steps, which run in order. Every key but prompt or tool is optional:

params: {queues: [billing, other]}  # constants
steps:
  - name: customer
    if: "{{args.id}}"               # a rule or a list of rules; otherwise the step is skipped
    tool: lookup                    # a granted tool
    args: {id: "{{args.id}}"}
  - name: triage
    model: small                    # a granted model; needed if there are several
    system: You sort tickets.       # also temperature, max_tokens
    prompt: |                       # or {file: prompt.md}, in a folder with recipe.yaml
      Plan: {{steps.customer.plan ?? "none"}}
      Ticket: {{args.text}}
    schema: {type: object, required: [queue]}  # the reply is read as JSON that fits; otherwise it is text
    reflect: Check your answer, and give it again.  # a second turn, whose reply counts
    check:
      - {value: "{{reply.queue}}", in: "{{params.queues}}", message: Use a listed queue.}
    critic: {model: large, prompt: The queue fits the ticket.}  # a model passes or fails the reply
    retries: 1                      # for each model, which is told what failed
    escalate: [large]               # models to try next
    error: Cannot sort this ticket. # the call's error if all fail; with only "if", a step that stops the call
result: {queue: "{{steps.triage.queue}}"}  # by default that of the last step that ran

Templates: {{args.a.0.b}}, {{params.x}}, {{config.x}}, {{steps.NAME}}, {{reply}} in check and critic, and {{item}} in a step with for_each: "{{args.list}}", whose result is a list. {{a ?? b ?? "JSON"}} is the first that is there and not null; any other missing value is an error. There are no other operators. A template that stands alone keeps its JSON type. Quote a value that starts with {{.
A rule tests its value (in check, the reply by default) by equals, in (a list or text), contains, matches (a regular expression), min and max (a number, or a length), schema, or not: {tests}. With no test, the value must not be missing, null, false, 0 or empty.
`
