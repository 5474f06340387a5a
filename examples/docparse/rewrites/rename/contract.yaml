# Prepared for the demo: the parameter "text" becomes "document".
# The description and the output schema are left out, so they stay as they are.
input_schema:
  type: object
  required: [document]
  properties:
    document: {type: string, description: The invoice as plain text}
