tools:
  iban:
    source: iban.wasm   # see the README for how to build it
    description: Check the check digits of an IBAN
    input_schema: {type: object, required: [iban], properties: {iban: {type: string}}}
    corpus: cases/iban.jsonl
    scorers: [exact]
