# To add the judge, take the "#" off these two lines and off its entry below.
# models:
#   local: {api: openai, url: "http://127.0.0.1:11434/v1", model: llama3.2}

tools:
  answer:
    description: Answer a question from a passage, and cite the sentence that says so
    source: tools/answer.ts
    input_schema:
      type: object
      required: [passage, question]
      properties:
        passage: {type: string}
        question: {type: string}
    output_schema:
      type: object
      required: [answer, citation]
      properties:
        answer: {type: string}
        citation: {type: string}
    corpus: corpus/answers.csv
    scorers:
      # A citation that is not in the passage makes the case 0, whatever else is right.
      - {use: citations, config: {source: passage, field: citation}, veto: true, weight: 0}
      - {use: exact, name: answer, path: answer, weight: 2, config: {ignore_case: true}}
      - {use: exact, name: sentence, path: citation}
      # Tier 2 runs only on the cases that are so far neither 0 nor 1.
      - {use: token_f1, name: overlap, path: answer, tier: 2}
      # - {use: judge, tier: 2, allow: {models: [local]}, config: {rubric: "The answer is correct, and follows from the citation."}}
    critics:
      - {use: rules, config: {source: passage}}
    promote:
      score_threshold: 0.7
