"""Text analysis: tokenization, sentence splitting, language identification, terms and vectors."""
